// Makes the self-test's input and its jolts (random changes of state), alike on every machine.
#pragma once

#include "runtime/device/Program.h"

#include <optional>
#include <random>

namespace snncc::runtime {

/// Samples take turns at weak, medium and strong stimuli. Strong ones make even deep layers fire,
/// but can saturate them, and then only the weak ones show a fault.
inline constexpr size_t kStrengths = 3;

/// At this damping, the input is all zeros and a jolt does nothing.
inline constexpr int kSilence = 4;

/// No jolt is larger than two to this power.
inline constexpr int kLargestJolt = 40;

/// Gives one sample's input and jolts, one after another. Each degree of damping makes them weaker.
class Stimulus {
public:
  Stimulus(size_t sample, int damping);

  /// Returns a stimulus with no input, and with jolts of up to two to this power.
  static Stimulus joltsAlone(int largestJolt);

  /// Appends some steps, as a chunk takes them.
  void addInput(const snncc_port &port, size_t steps, std::vector<uint8_t> &input);

  /// Changes about half of the values that readState gave.
  void jolt(const abi::Descriptor &descriptor, std::span<float> state);

private:
  float uniform() { return static_cast<float>(random() >> 7) * 0x1p-24F; }
  size_t below(size_t count) { return (random() >> 7) % count; }
  void addValue(const snncc_port &port, float peak, std::vector<uint8_t> &input);

  size_t strength;
  int damping;
  std::optional<int> largestJolt;
  std::minstd_rand random;
};

} // namespace snncc::runtime
