#include "compiler/reference/Rounding.h"

namespace snncc::reference {
namespace {

constexpr double kOneLimb = 127;
constexpr double kThreeLimbs = 8'355'711;
constexpr double kFourLimbs = 2'139'062'143;
constexpr double kLargestHalf = 0x7f7000;
constexpr int kHalfBits = 11;

/// The magnitudes of one output neuron's weights, sorted and without the zeros.
using Magnitudes = std::vector<double>;

std::vector<Magnitudes> magnitudesOf(const Values<float> &weights, size_t neurons) {
  std::vector<Magnitudes> columns(neurons);
  for (const auto [index, weight] : llvm::enumerate(weights))
    if (weight != 0)
      columns[index % neurons].push_back(std::abs(weight));
  for (Magnitudes &column : columns)
    llvm::sort(column);
  return columns;
}

bool hasOutlier(const Magnitudes &column) {
  if (column.empty())
    return false;
  const double median = (column[(column.size() - 1) / 2] + column[column.size() / 2]) / 2;
  return column.back() > 256 * median;
}

/// Returns the smallest power of two for which `largest / scale` is within `limit`.
float powerOfTwoScale(double largest, double limit) {
  int shift = 126; // Beyond it, 2^-shift would be a denormal.
  while (std::ldexp(largest, shift) > limit)
    --shift;
  return std::ldexp(1.0F, -shift);
}

float scaleFor(double largest, Precision precision, bool takesFourLimbs) {
  if (precision == Precision::Int8)
    return std::max(static_cast<float>(largest / kOneLimb), 0x1p-126F);
  if (precision == Precision::F16)
    return powerOfTwoScale(largest, kLargestHalf);
  return powerOfTwoScale(largest, takesFourLimbs ? kFourLimbs : kThreeLimbs);
}

/// Returns the nearest integer of at most `kHalfBits` significant bits.
int64_t roundToHalf(double x) {
  int bits = 0;
  std::frexp(x, &bits);
  const int dropped = std::max(bits - kHalfBits, 0);
  return std::llrint(std::ldexp(x, -dropped)) * (int64_t{1} << dropped);
}

} // namespace

RoundedWeights roundWeights(const Values<float> &weights, size_t neurons, Precision precision) {
  const std::vector<Magnitudes> columns = magnitudesOf(weights, neurons);
  const bool takesFourLimbs = llvm::any_of(columns, hasOutlier);
  RoundedWeights rounded;
  for (const Magnitudes &column : columns)
    rounded.scales.push_back(
        scaleFor(column.empty() ? 0 : column.back(), precision, takesFourLimbs));
  for (const auto [index, weight] : llvm::enumerate(weights)) {
    const double scaled = double{weight} / rounded.scales[index % neurons];
    rounded.integers.push_back(precision == Precision::F16 ? roundToHalf(scaled)
                                                           : std::llrint(scaled));
  }
  return rounded;
}

} // namespace snncc::reference
