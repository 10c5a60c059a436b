// The ops that bring a frame's values to a common scale.
#include "compiler/reference/Functions.h"
#include "compiler/reference/Indexing.h"
#include "compiler/reference/ops/RowByRow.h"
#include "dialect/Shapes.h"

#include <numeric>

namespace snncc::reference {
namespace {

template <typename Real> class Softmax final : public RowByRow<Real> {
public:
  using RowByRow<Real>::RowByRow;

private:
  void stepRow(llvm::ArrayRef<Real> input, Node<Real>::Output output) override {
    Real largest = -INFINITY;
    for (const Real x : input)
      largest = largestWith(largest, x);
    Real sum = 0;
    for (size_t n = 0; n < input.size(); ++n) {
      output[n] = cellExp(input[n] - largest);
      sum += output[n];
    }
    for (Real &e : output)
      e /= sum;
  }
};

template <typename Real> class BatchNorm final : public Node<Real> {
public:
  BatchNorm(snn::BatchNormOp op, const Parameters<Real> &parameters)
      : lines(parameters.linesOf(op)) {
    const llvm::ArrayRef<int64_t> shape = op.getType().getShape();
    snn::Shape perChannel(shape.size(), 1);
    perChannel[op.getChannelAxis()] = shape[op.getChannelAxis()];
    channels = broadcastSources(perChannel, shape);
  }

  void step(Node<Real>::Inputs inputs, Node<Real>::Output output) override {
    for (size_t n = 0; n < output.size(); ++n) {
      const auto [factor, offset] = lines[channels[n]];
      output[n] = inputs.front()[n] * factor + offset;
    }
  }

private:
  std::vector<Line<Real>> lines;
  Sources channels;
};

template <typename Real> class LayerNorm final : public RowByRow<Real> {
public:
  LayerNorm(snn::LayerNormOp op, const Parameters<Real> &parameters)
      : RowByRow<Real>(op), isExact(!op.getInput().getType().isReal()),
        epsilon(op.getEpsilon().convertToFloat()),
        scale(op.getScale() ? parameters[op.getScale()] : Values<Real>()),
        shift(op.getShift() ? parameters[op.getShift()] : Values<Real>()) {}

private:
  void stepRow(llvm::ArrayRef<Real> input, Node<Real>::Output output) override {
    // A double holds any sum of counts exactly.
    const Real sum = isExact ? static_cast<Real>(std::accumulate(input.begin(), input.end(), 0.0))
                             : std::accumulate(input.begin(), input.end(), Real(0));
    const auto count = static_cast<Real>(input.size());
    Real squares = 0;
    for (size_t n = 0; n < input.size(); ++n) {
      output[n] = input[n] - sum / count;
      squares += output[n] * output[n];
    }
    for (size_t n = 0; n < input.size(); ++n) {
      output[n] /= std::sqrt(squares / count + epsilon);
      if (!scale.empty())
        output[n] *= scale[n];
      if (!shift.empty())
        output[n] += shift[n];
    }
  }

  bool isExact;
  Real epsilon;
  Values<Real> scale;
  Values<Real> shift;
};

} // namespace

template <typename Real> NodePtr<Real> makeSoftmax(snn::SoftmaxOp op) {
  return std::make_unique<Softmax<Real>>(op);
}

template <typename Real>
NodePtr<Real> makeBatchNorm(snn::BatchNormOp op, const Parameters<Real> &parameters) {
  return std::make_unique<BatchNorm<Real>>(op, parameters);
}

template <typename Real>
NodePtr<Real> makeLayerNorm(snn::LayerNormOp op, const Parameters<Real> &parameters) {
  return std::make_unique<LayerNorm<Real>>(op, parameters);
}

template NodePtr<float> makeSoftmax(snn::SoftmaxOp);
template NodePtr<double> makeSoftmax(snn::SoftmaxOp);
template NodePtr<float> makeBatchNorm(snn::BatchNormOp, const Parameters<float> &);
template NodePtr<double> makeBatchNorm(snn::BatchNormOp, const Parameters<double> &);
template NodePtr<float> makeLayerNorm(snn::LayerNormOp, const Parameters<float> &);
template NodePtr<double> makeLayerNorm(snn::LayerNormOp, const Parameters<double> &);

} // namespace snncc::reference
