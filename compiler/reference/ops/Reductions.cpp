// Sums, means and maxima along axes.
#include "compiler/reference/Indexing.h"
#include "compiler/reference/Node.h"
#include "dialect/Shapes.h"

namespace snncc::reference {
namespace {

/// Maps each input value to the result value that it is a term of, by broadcasting the result back
/// to the input's shape.
Sources targetsOf(auto reduction) {
  const llvm::ArrayRef<int64_t> input = reduction.getInput().getType().getShape();
  snn::Shape reduced(input);
  for (const int64_t axis : reduction.getAxes())
    reduced[snn::axisFromFront(axis, std::ssize(input))] = 1;
  return broadcastSources(reduced, input);
}

/// `Total` is int64_t for spikes and counts, and otherwise `Real`.
template <typename Real, typename Total> class Sum final : public Node<Real> {
public:
  Sum(Sources targets, int64_t divisor) : targets(std::move(targets)), divisor(divisor) {}

  void step(Node<Real>::Inputs inputs, Node<Real>::Output output) override {
    std::vector<Total> totals(output.size());
    for (const auto [x, target] : llvm::zip_equal(inputs.front(), targets))
      totals[target] += static_cast<Total>(x);
    for (size_t n = 0; n < output.size(); ++n)
      output[n] = static_cast<Real>(totals[n]) / static_cast<Real>(divisor);
  }

private:
  Sources targets;
  int64_t divisor;
};

template <typename Real> NodePtr<Real> makeDividedSum(auto reduction, int64_t divisor) {
  if (reduction.getInput().getType().isReal())
    return std::make_unique<Sum<Real, Real>>(targetsOf(reduction), divisor);
  return std::make_unique<Sum<Real, int64_t>>(targetsOf(reduction), divisor);
}

template <typename Real> class Max final : public Node<Real> {
public:
  explicit Max(snn::MaxOp op) : targets(targetsOf(op)) {}

  void step(Node<Real>::Inputs inputs, Node<Real>::Output output) override {
    llvm::fill(output, -INFINITY);
    for (const auto [x, target] : llvm::zip_equal(inputs.front(), targets))
      output[target] = largestWith(output[target], x);
  }

private:
  Sources targets;
};

} // namespace

template <typename Real> NodePtr<Real> makeSum(snn::SumOp op) {
  return makeDividedSum<Real>(op, 1);
}

template <typename Real> NodePtr<Real> makeMean(snn::MeanOp op) {
  return makeDividedSum<Real>(op, op.getInput().getType().getSize() / op.getType().getSize());
}

template <typename Real> NodePtr<Real> makeMax(snn::MaxOp op) {
  return std::make_unique<Max<Real>>(op);
}

template NodePtr<float> makeSum(snn::SumOp);
template NodePtr<double> makeSum(snn::SumOp);
template NodePtr<float> makeMean(snn::MeanOp);
template NodePtr<double> makeMean(snn::MeanOp);
template NodePtr<float> makeMax(snn::MaxOp);
template NodePtr<double> makeMax(snn::MaxOp);

} // namespace snncc::reference
