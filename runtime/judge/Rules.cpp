#include "runtime/judge/Rules.h"

#include "runtime/support/Text.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace snncc::judge {

std::optional<int64_t> classOf(std::span<const float> readout) {
  if (std::ranges::any_of(readout, [](float value) { return std::isnan(value); }) ||
      std::ranges::adjacent_find(readout, std::ranges::not_equal_to()) == readout.end())
    return std::nullopt;
  return std::ranges::max_element(readout) - readout.begin();
}

double errorBetween(double actual, double expected) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected)))
    return 0;
  const double error = std::abs(actual - expected);
  return std::isnan(error) ? std::numeric_limits<double>::infinity() : error;
}

void Magnitudes::add(std::span<const double> frame) {
  constexpr int kMantissaBits = 23;
  previous.resize(frame.size());
  for (size_t index = 0; index < frame.size(); ++index) {
    const double size = std::isfinite(frame[index]) ? std::abs(frame[index]) : 0;
    peak = std::max(peak, size);
    if (size > previous[index])
      ++counts[std::bit_cast<uint32_t>(static_cast<float>(size)) >> kMantissaBits];
    previous[index] = size;
  }
}

double Magnitudes::typical() const {
  constexpr int kExponentBias = 127;
  int64_t left = (std::accumulate(counts.begin(), counts.end(), int64_t{0}) + 1) / 2;
  int exponent = 0;
  while (left > 0)
    left -= counts[exponent++];
  return std::ldexp(1.0, exponent - kExponentBias);
}

Tolerance Tolerance::of(formats::ValueKind kind, std::optional<double> rtol,
                        std::optional<double> atol, std::optional<int64_t> meanSteps) {
  constexpr double kDefault = 1e-4;
  if (kind == formats::ValueKind::Real)
    return {.absolute = atol.value_or(0), .relative = rtol.value_or(kDefault), .isDefault = !rtol};
  // Spikes must be equal. Their mean may be rounded another way, but not be off by a spike.
  if (meanSteps)
    return {.absolute = 0.5 / static_cast<double>(*meanSteps),
            .relative = std::numeric_limits<float>::epsilon()};
  return {};
}

Bound Tolerance::boundFor(const Magnitudes &expected) const {
  constexpr double kHuge = 1000;
  const double widest = std::min(std::max(absolute, relative * expected.largest()),
                                 std::numeric_limits<double>::max());
  Bound bound{.narrowest = std::min(absolute, widest), .widest = widest};
  if (isDefault && expected.largest() > kHuge * expected.typical())
    bound.typical = expected.typical();
  return bound;
}

bool Tolerance::allowsClass(std::optional<int64_t> actual, std::span<const double> readout,
                            const Bound &bound) const {
  if (actual == classOf(std::vector<float>(readout.begin(), readout.end())))
    return true;
  if (std::ranges::any_of(readout, [](double value) { return std::isnan(value); }))
    return false;
  std::array<double, 2> best{};
  std::ranges::partial_sort_copy(readout, best, std::ranges::greater());
  Magnitudes magnitudes;
  magnitudes.add(readout);
  return errorBetween(actual ? readout[*actual] : best[1], best[0]) <=
         std::max(bound.at(best[0]), boundFor(magnitudes).at(best[0]));
}

double closeness(std::span<const double> expectedSums) {
  constexpr double kShareOfLargest = 0.02;
  Magnitudes magnitudes;
  magnitudes.add(expectedSums);
  return kShareOfLargest * magnitudes.largest();
}

bool areSumsClose(std::span<const double> actual, std::span<const double> expected) {
  const double allowed = closeness(expected);
  return std::ranges::equal(actual, expected,
                            [&](double a, double b) { return errorBetween(a, b) <= allowed; });
}

Error provesNothing(const std::string &path, std::string_view values) {
  return {path,
          fmt::format("the expected values are all {}, so a match would prove nothing", values),
          "record them for an input that makes the network respond, or take more --samples"};
}

} // namespace snncc::judge
