// What the self-test runs, so that it goes past the first tile and block of a device's code.
#pragma once

#include "runtime/core/Device.h"
#include "runtime/core/Program.h"

namespace snncc::core {

/// The state from which the samples of a leg go on.
enum class Start : uint8_t {
  Afresh,
  Resumed,
  /// The first half are resumed. The others start afresh, and must ignore what they had.
  HalfAfresh,
  /// Resumed after random jolts, which make neurons fire that no input reaches.
  Jolted
};

/// One call of an executor. State is compared after each.
struct Leg {
  size_t steps;
  Start start;
  /// Whether it asks for each step's output and probes.
  bool records;

  size_t resumedOf(size_t samples) const {
    return start == Start::Afresh ? 0 : start == Start::HalfAfresh ? samples / 2 : samples;
  }
};

/// Some samples that go through some legs together.
struct Trial {
  abi::Reduction reduction;
  size_t samples;
  std::vector<Leg> legs;
  /// Whether the CPU's answers are enough work to be shared among threads.
  bool isHeavy = false;

  /// Halves the legs, but leaves the longest `fewestSteps`. Returns false if it has no more.
  bool shorten(size_t fewestSteps = 1);
};

/// A trial for each reduction. Those of a large model are cut down, to bound time and memory.
std::vector<Trial> planSelfTest(const Program &program, const Tiling &tiling);

} // namespace snncc::core
