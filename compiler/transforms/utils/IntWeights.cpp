#include "compiler/transforms/utils/IntWeights.h"

#include "dialect/core/Products.h"

#include <cmath>

namespace snncc {
namespace {

constexpr int64_t kUsualLimbs = 3;

/// A weight this many times its neuron's median leaves the others too few of the 24 bits.
constexpr double kOutlierRatio = 256;

/// Keeps each scale a normal f32, so that multiplying by it is exact.
constexpr int kLargestShift = 126;

constexpr int kHalfBits = 11;

/// The largest weight of three limbs that has at most `kHalfBits` significant bits.
constexpr double kLargestHalfWeight = 0x7f7000;

/// The sizes of one neuron's non-zero weights.
struct Spread {
  double largest = 0;
  double median = 0;

  explicit Spread(std::vector<float> weights) {
    std::erase(weights, 0.0F);
    if (weights.empty())
      return;
    for (float &weight : weights)
      weight = std::abs(weight);
    const auto ranked = [&](size_t rank) -> double {
      std::ranges::nth_element(weights, weights.begin() + rank);
      return weights[rank];
    };
    largest = std::ranges::max(weights);
    median = (ranked((weights.size() - 1) / 2) + ranked(weights.size() / 2)) / 2;
  }

  bool hasOutlier() const { return largest > kOutlierRatio * median; }

  /// Returns the largest shift after which the weights are within `limit`.
  int shiftToFit(double limit) const {
    if (largest == 0)
      return 0;
    const int shift = std::ilogb(limit) - std::ilogb(largest);
    return std::min(kLargestShift, std::ldexp(largest, shift) <= limit ? shift : shift - 1);
  }
};

float scaleFor(const Spread &spread, Precision precision, int64_t limbs) {
  const auto limit = static_cast<double>(snn::IntProductOp::largestWeight(limbs));
  // With so few bits, a power of two would waste too much of them.
  if (precision == Precision::Int8)
    return std::max(static_cast<float>(spread.largest / limit), std::ldexp(1.0F, -kLargestShift));
  return std::ldexp(1.0F,
                    -spread.shiftToFit(precision == Precision::F16 ? kLargestHalfWeight : limit));
}

/// Rounds to the nearest integer that an f16's significand holds, with ties to even.
double roundToHalf(double value) {
  const int dropped = value == 0 ? 0 : std::max(0, std::ilogb(value) + 1 - kHalfBits);
  return std::ldexp(std::nearbyint(std::ldexp(value, -dropped)), dropped);
}

/// Returns the largest total count under which the positive `weights` cannot take a sum past an
/// int32. At worst, the counts fall on the largest weights, `inputBound` on each.
int64_t headroomOfPositive(std::vector<int32_t> weights, int64_t inputBound) {
  std::erase_if(weights, [](int32_t weight) { return weight <= 0; });
  std::ranges::sort(weights, std::greater());
  int64_t room = INT32_MAX;
  int64_t total = 0;
  for (const int64_t weight : weights) {
    if (weight * inputBound > room)
      return total + room / weight;
    room -= weight * inputBound;
    total += inputBound;
  }
  return INT32_MAX;
}

} // namespace

IntWeights roundWeights(const Matrix<float> &weights, Precision precision, bool isWide) {
  std::vector<Spread> spreads;
  spreads.reserve(weights.neurons);
  for (int64_t neuron = 0; neuron < weights.neurons; ++neuron)
    spreads.emplace_back(weights.column(neuron));

  IntWeights rounded{
      precision == Precision::Int8 ? 1 : kUsualLimbs,
      precision == Precision::F16,
      {std::vector<int32_t>(weights.elements.size()), weights.neurons, weights.isByNeuron},
      {}};
  if (precision == Precision::Exact &&
      (isWide || llvm::any_of(spreads, std::mem_fn(&Spread::hasOutlier))))
    ++rounded.limbs;
  for (const Spread &spread : spreads)
    rounded.scales.push_back(scaleFor(spread, precision, rounded.limbs));
  for (const auto [index, weight] : llvm::enumerate(weights.elements)) {
    const double scaled = static_cast<double>(weight) / rounded.scales[weights.neuronOf(index)];
    rounded.matrix.elements[index] =
        static_cast<int32_t>(rounded.isHalf ? roundToHalf(scaled) : std::nearbyint(scaled));
  }
  return rounded;
}

RoundingError measureError(const Matrix<float> &weights, const IntWeights &rounded) {
  double squaredErrors = 0;
  double squaredWeights = 0;
  double largest = 0;
  for (const auto [index, integer] : llvm::enumerate(rounded.matrix.elements)) {
    const double weight = weights.elements[index];
    const double error =
        static_cast<double>(integer) * rounded.scales[weights.neuronOf(index)] - weight;
    squaredErrors += error * error;
    squaredWeights += weight * weight;
    largest = std::max(largest, std::abs(error));
  }
  return {squaredWeights == 0 ? 0 : std::sqrt(squaredErrors / squaredWeights), largest};
}

int32_t headroomOf(const Matrix<int32_t> &weights, int64_t inputBound) {
  int64_t headroom = INT32_MAX;
  for (int64_t neuron = 0; neuron < weights.neurons; ++neuron) {
    std::vector<int32_t> column = weights.column(neuron);
    headroom = std::min(headroom, headroomOfPositive(column, inputBound));
    llvm::transform(column, column.begin(), std::negate());
    headroom = std::min(headroom, headroomOfPositive(std::move(column), inputBound));
  }
  return static_cast<int32_t>(headroom);
}

} // namespace snncc
