// Weighted sums, and the meeting of several edges.
#include "compiler/reference/Node.h"

#include <type_traits>

namespace snncc::reference {
namespace {

template <typename Real> class Add final : public Node<Real> {
public:
  void step(Node<Real>::Inputs terms, Node<Real>::Output sum) override {
    llvm::copy(terms.front(), sum.begin());
    for (const llvm::ArrayRef<Real> term : terms.drop_front())
      for (size_t n = 0; n < sum.size(); ++n)
        sum[n] += term[n];
  }
};

/// Adds the products from zero, in the order of the inputs, and then the bias.
template <typename Real> class RealLinear final : public Node<Real> {
public:
  RealLinear(Values<Real> weights, Values<Real> bias)
      : weights(std::move(weights)), bias(std::move(bias)) {}

  void step(Node<Real>::Inputs inputs, Node<Real>::Output sums) override {
    llvm::fill(sums, 0);
    for (const auto [row, x] : llvm::enumerate(inputs.front())) {
      if (x == 0) // Weights are finite, so this adds zeros to sums that are never -0.
        continue;
      for (size_t n = 0; n < sums.size(); ++n)
        sums[n] += x * weights[row * sums.size() + n];
    }
    for (size_t n = 0; n < bias.size(); ++n)
      sums[n] += bias[n];
  }

private:
  Values<Real> weights; // [in][out]
  Values<Real> bias;    // May be empty.
};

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

/// The largest power of two by which the weights can grow and stay within `limit`.
int largestShift(const Magnitudes &column, double limit) {
  if (column.empty())
    return 0;
  int shift = 126; // Beyond it, 2^-shift would be a denormal.
  while (std::ldexp(column.back(), shift) > limit)
    --shift;
  return shift;
}

/// Weighs spikes or counts in integers, and rounds each sum once.
class IntegerLinear final : public Node<float> {
public:
  IntegerLinear(const Values<float> &realWeights, Values<float> bias, size_t neurons)
      : bias(std::move(bias)), sums(neurons) {
    constexpr double kThreeLimbs = 8'355'711;
    constexpr double kFourLimbs = 2'139'062'143;
    const std::vector<Magnitudes> columns = magnitudesOf(realWeights, neurons);
    const double limit = llvm::any_of(columns, hasOutlier) ? kFourLimbs : kThreeLimbs;

    std::vector<int> shifts;
    for (const Magnitudes &column : columns) {
      shifts.push_back(largestShift(column, limit));
      scales.push_back(std::ldexp(1.0F, -shifts.back()));
    }
    for (const auto [index, weight] : llvm::enumerate(realWeights))
      weights.push_back(std::llrint(std::ldexp(double{weight}, shifts[index % neurons])));
  }

  void step(Inputs inputs, Output output) override {
    const size_t neurons = output.size();
    llvm::fill(sums, 0);
    for (const auto [row, x] : llvm::enumerate(inputs.front()))
      if (const auto count = static_cast<int64_t>(x))
        for (size_t n = 0; n < neurons; ++n)
          sums[n] += count * weights[row * neurons + n];
    for (size_t n = 0; n < neurons; ++n)
      output[n] = static_cast<float>(sums[n]) * scales[n];
    for (size_t n = 0; n < bias.size(); ++n)
      output[n] += bias[n];
  }

private:
  std::vector<int64_t> weights; // [in][out]
  Values<float> scales;
  Values<float> bias; // May be empty.
  std::vector<int64_t> sums;
};

} // namespace

template <typename Real> NodePtr<Real> makeAdd() { return std::make_unique<Add<Real>>(); }

template <typename Real>
NodePtr<Real> makeLinear(snn::LinearOp op, const Parameters<Real> &parameters) {
  const Values<Real> &weights = parameters[op.getWeights()];
  const Values<Real> bias = op.getBias() ? parameters[op.getBias()] : Values<Real>();
  if constexpr (std::is_same_v<Real, float>)
    if (!op.getInput().getType().isReal())
      return std::make_unique<IntegerLinear>(weights, bias, op.getType().getSize());
  return std::make_unique<RealLinear<Real>>(weights, bias);
}

template NodePtr<float> makeAdd();
template NodePtr<double> makeAdd();
template NodePtr<float> makeLinear(snn::LinearOp, const Parameters<float> &);
template NodePtr<double> makeLinear(snn::LinearOp, const Parameters<double> &);

} // namespace snncc::reference
