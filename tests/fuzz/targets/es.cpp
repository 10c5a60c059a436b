#include "tests/fuzz/Harness.h"

void snncc::fuzz::parse(std::span<uint8_t> file) { readAsCamera("x.es", file); }
