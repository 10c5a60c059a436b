#include "runtime/formats/npy/Npy.h"
#include "tests/fuzz/Harness.h"

void snncc::fuzz::parse(std::span<uint8_t> file) {
  if (attempt([&] { readValues(formats::parseNpyContents({"x.npy"}, view(file)).array); }))
    readAsSteps("x.npy", file);
}
