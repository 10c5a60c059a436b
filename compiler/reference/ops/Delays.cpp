// Delays of channels and of synapses.
#include "compiler/reference/ops/Matrix.h"

namespace snncc::reference {
namespace {

/// The input's latest steps, newest first.
template <typename Real> class History {
public:
  explicit History(auto op) : values((op.getLongest() + 1) * op.getInput().getType().getSize()) {}

  void clear() { llvm::fill(values, 0); }

  /// Adds a frame, and returns the history as [steps ago][channels].
  llvm::ArrayRef<Real> push(llvm::ArrayRef<Real> frame) {
    std::shift_right(values.begin(), values.end(), std::ssize(frame));
    llvm::copy(frame, values.begin());
    return values;
  }

private:
  Values<Real> values;
};

std::vector<int64_t> wholeSteps(const Values<float> &delays) {
  std::vector<int64_t> steps;
  for (const float delay : delays)
    steps.push_back(std::llrint(delay));
  return steps;
}

template <typename Real> class Delay final : public Node<Real> {
public:
  Delay(snn::DelayOp op, const Context<Real> &context)
      : history(op), delays(wholeSteps(context.compiled[op.getSteps()])) {}

  void reset() override { history.clear(); }

  void step(Node<Real>::Inputs inputs, Node<Real>::Output output) override {
    const llvm::ArrayRef<Real> past = history.push(inputs.front());
    for (size_t n = 0; n < output.size(); ++n)
      output[n] = past[delays[n] * output.size() + n];
  }

private:
  History<Real> history;
  std::vector<int64_t> delays;
};

/// Rearranges [in][out] to [steps ago][in][out], with each weight at its own delay.
template <typename T>
Values<T> spreadOverTime(const Values<T> &weights, llvm::ArrayRef<int64_t> delays, size_t longest) {
  Values<T> matrix((longest + 1) * weights.size());
  for (size_t synapse = 0; synapse < weights.size(); ++synapse)
    matrix[delays[synapse] * weights.size() + synapse] = weights[synapse];
  return matrix;
}

template <typename Real> class DelayedLinear final : public Node<Real> {
public:
  DelayedLinear(snn::DelayedLinearOp op, const Context<Real> &context)
      : history(op), matrix(op, op.getType().getSize(), context, [&](const auto &weights) {
          return spreadOverTime(weights, wholeSteps(context.compiled[op.getSteps()]),
                                op.getLongest());
        }) {}

  void reset() override { history.clear(); }

  void step(Node<Real>::Inputs inputs, Node<Real>::Output output) override {
    matrix.multiply(history.push(inputs.front()), output);
  }

private:
  History<Real> history;
  Matrix<Real> matrix;
};

} // namespace

template <typename Real> NodePtr<Real> makeDelay(snn::DelayOp op, const Context<Real> &context) {
  return std::make_unique<Delay<Real>>(op, context);
}

template <typename Real>
NodePtr<Real> makeDelayedLinear(snn::DelayedLinearOp op, const Context<Real> &context) {
  return std::make_unique<DelayedLinear<Real>>(op, context);
}

template NodePtr<float> makeDelay(snn::DelayOp, const Context<float> &);
template NodePtr<double> makeDelay(snn::DelayOp, const Context<double> &);
template NodePtr<float> makeDelayedLinear(snn::DelayedLinearOp, const Context<float> &);
template NodePtr<double> makeDelayedLinear(snn::DelayedLinearOp, const Context<double> &);

} // namespace snncc::reference
