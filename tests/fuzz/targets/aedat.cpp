// AEDAT 2.0, 3.1 and 4.
#include "tests/fuzz/Harness.h"

void snncc::fuzz::parse(std::span<uint8_t> file) { readAsCamera("x.aedat", file); }
