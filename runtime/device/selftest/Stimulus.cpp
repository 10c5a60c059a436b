#include "runtime/device/selftest/Stimulus.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace snncc::runtime {
namespace {

struct Intensity {
  /// The share of channels that are active.
  float rate;
  /// The largest count or real.
  float peak;
};

constexpr std::array<std::array<Intensity, 3>, kStrengths> kIntensities{
    {{{{0.03F, 1}, {0.1F, 1}, {0.25F, 1}}},
     {{{0.15F, 4}, {0.4F, 2}, {0.65F, 1}}},
     {{{0.5F, 255}, {0.8F, 16}, {1, 255}}}}};

/// The thresholds are unknown here, so jolts come in many sizes, up to two to these powers.
constexpr std::array<int, kStrengths> kLargestJolts{2, 12, kLargestJolt};
/// The sizes of jolts span this many powers of two below the largest.
constexpr size_t kJoltOctaves = 8;

/// Input comes in bursts, in which the same channels are active. Noise would average out in a slow
/// neuron, whereas a burst drives those whose weights happen to suit it.
constexpr size_t kLongestBurst = 8;

/// An active channel misses some steps, so that no two steps are alike.
constexpr float kMissedShare = 0.125F;

} // namespace

Stimulus::Stimulus(size_t sample, int damping)
    : strength(sample % kStrengths), damping(damping), random(sample + 1) {
  random.discard(2); // The first numbers from a small seed are small.
  if (damping < kSilence)
    largestJolt = (kLargestJolts[strength] >> damping) - 2 * damping;
}

Stimulus Stimulus::joltsAlone(int largestJolt) {
  Stimulus stimulus(0, kSilence);
  stimulus.largestJolt = largestJolt;
  return stimulus;
}

void Stimulus::addInput(const snncc_port &port, size_t steps, std::vector<uint8_t> &input) {
  const float scale = damping == kSilence ? 0 : std::ldexp(1.0F, -2 * damping);
  std::vector<uint8_t> channels(port.elements);
  while (steps > 0) {
    const auto [rate, peak] = kIntensities[strength][below(kIntensities[strength].size())];
    // A model with few inputs would otherwise get many bursts of nothing.
    const float share = std::max(rate, 1 / (1.0F + channels.size())) * scale;
    for (uint8_t &isActive : channels)
      isActive = uniform() < share;
    for (size_t left = std::min(1 + below(kLongestBurst), steps); left > 0; --left, --steps)
      for (const bool isActive : channels)
        addValue(port, isActive && uniform() >= kMissedShare ? peak * scale : 0, input);
  }
}

void Stimulus::addValue(const snncc_port &port, float peak, std::vector<uint8_t> &input) {
  if (port.kind == SNNCC_KIND_REAL) {
    // Values are mostly positive, since that is what makes neurons fire.
    const float value = peak > 0 ? peak * (1.25F * uniform() - 0.25F) : 0;
    for (const uint8_t byte : std::bit_cast<std::array<uint8_t, sizeof(float)>>(value))
      input.push_back(byte);
  } else if (port.kind == SNNCC_KIND_COUNTS && peak > 0) {
    input.push_back(1 + static_cast<uint8_t>(peak * uniform()));
  } else {
    input.push_back(peak > 0);
  }
}

void Stimulus::jolt(const abi::Descriptor &descriptor, std::span<float> state) {
  if (!largestJolt)
    return;
  for (const abi::StatePart *part : *descriptor.state_parts())
    for (float &value : state.subspan(part->first(), part->rows() * part->elements())) {
      if (below(2))
        continue;
      if (part->largest() > 0) {
        // The code may rely on a count's bound being lower than the part's `largest`.
        value = below(size_t{2} << damping) == 0;
      } else {
        const int exponent = *largestJolt - static_cast<int>(below(kJoltOctaves));
        value += std::ldexp(1.25F * uniform() - 0.25F, exponent);
      }
    }
}

} // namespace snncc::runtime
