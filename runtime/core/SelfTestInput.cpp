#include "runtime/core/SelfTestInput.h"

#include <array>
#include <bit>
#include <cmath>
#include <random>

namespace snncc::core {
namespace {

struct Intensity {
  /// The share of values that are not zero.
  float rate;
  /// The largest count or real.
  float peak;
};

// clang-format off
constexpr std::array<Intensity, kSelfTestSamples> kIntensities{{
    {0.03F, 1}, {0.08F, 1}, {0.15F, 2}, {0.25F, 1}, {0.4F, 4}, {0.5F, 255}, {0.65F, 2}, {0.85F, 16},
    {1, 64}}};
// clang-format on

} // namespace

std::vector<uint8_t> selfTestInput(const snncc_port &port, size_t sample, size_t steps,
                                   int damping) {
  const float scale = damping == kSilence ? 0 : std::ldexp(1.0F, -2 * damping);
  const float rate = kIntensities[sample].rate * scale;
  const float peak = kIntensities[sample].peak * scale;
  std::minstd_rand random(sample + 1);
  random.discard(2); // The first numbers from a small seed are small.
  const auto uniform = [&] { return static_cast<float>(random() >> 7) * 0x1p-24F; };

  std::vector<uint8_t> input;
  for (size_t i = 0; i < steps * port.elements; ++i) {
    const bool isActive = uniform() < rate;
    if (port.kind == SNNCC_KIND_REAL) {
      // Mostly positive, since that is what makes neurons fire.
      const float value = isActive ? peak * (1.25F * uniform() - 0.25F) : 0;
      for (const uint8_t byte : std::bit_cast<std::array<uint8_t, sizeof(float)>>(value))
        input.push_back(byte);
    } else if (port.kind == SNNCC_KIND_COUNTS && isActive) {
      input.push_back(1 + static_cast<uint8_t>(peak * uniform()));
    } else {
      input.push_back(isActive);
    }
  }
  return input;
}

} // namespace snncc::core
