// Records in .npy, and N-MNIST's .bin. The targets for .npz and CSV read their events too.
#include "tests/fuzz/Harness.h"

void snncc::fuzz::parse(std::span<uint8_t> file) { readAsEvents("x.bin", file); }
