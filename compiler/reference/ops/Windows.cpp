// Convolutions and pooling, one output pixel after another.
#include "compiler/reference/ops/Matrix.h"
#include "compiler/reference/ops/Taps.h"

namespace snncc::reference {
namespace {

template <typename Real> class Convolution final : public Node<Real> {
public:
  Convolution(snn::ConvOp op, const Context<Real> &context)
      : window(op.getWindow()),
        matrix(op, window.outputChannels, context,
               [&](const auto &weights) { return tapsFirst(weights, window); }),
        patch(window.depth()), sums(window.outputsPerGroup()) {}

  void step(Node<Real>::Inputs inputs, Node<Real>::Output output) override {
    const int64_t groupSize = window.inputsPerGroup() * window.inputPixels();
    for (int64_t group = 0; group < window.groups; ++group)
      for (int64_t pixel = 0; pixel < window.outputPixels(); ++pixel) {
        cutPatch(inputs.front().slice(group * groupSize, groupSize), pixel);
        const size_t first = group * sums.size();
        matrix.multiply(patch, sums, first);
        for (size_t n = 0; n < sums.size(); ++n)
          output[(first + n) * window.outputPixels() + pixel] = sums[n];
      }
  }

private:
  void cutPatch(llvm::ArrayRef<Real> group, int64_t pixel) {
    const int64_t channels = window.inputsPerGroup();
    llvm::fill(patch, 0);
    forEachTap(window, pixel, [&](int64_t tap, int64_t source) {
      for (int64_t channel = 0; channel < channels; ++channel)
        patch[tap * channels + channel] = group[channel * window.inputPixels() + source];
    });
  }

  snn::Window window;
  Matrix<Real> matrix;
  Values<Real> patch; // The layout is [taps][in].
  Values<Real> sums;  // These are for one group at one pixel.
};

/// Each value starts as `start`, and is combined with those of its window, row by row.
template <typename Real> class Pool final : public Node<Real> {
public:
  using Combine = Real (*)(Real soFar, Real x);

  Pool(const snn::Window &window, Real start, Combine combine)
      : window(window), start(start), combine(combine) {}

  void step(Node<Real>::Inputs inputs, Node<Real>::Output output) override {
    llvm::fill(output, start);
    for (int64_t pixel = 0; pixel < window.outputPixels(); ++pixel)
      forEachTap(window, pixel, [&](int64_t /*tap*/, int64_t source) {
        for (int64_t channel = 0; channel < window.inputChannels; ++channel) {
          Real &soFar = output[channel * window.outputPixels() + pixel];
          soFar = combine(soFar, inputs.front()[channel * window.inputPixels() + source]);
        }
      });
  }

private:
  snn::Window window;
  Real start;
  Combine combine;
};

} // namespace

template <typename Real> NodePtr<Real> makeConv(snn::ConvOp op, const Context<Real> &context) {
  return std::make_unique<Convolution<Real>>(op, context);
}

template <typename Real> NodePtr<Real> makeSumPool(snn::SumPoolOp op) {
  return std::make_unique<Pool<Real>>(op.getWindow(), 0, [](Real sum, Real x) { return sum + x; });
}

template <typename Real> NodePtr<Real> makeMaxPool(snn::MaxPoolOp op) {
  return std::make_unique<Pool<Real>>(op.getWindow(), -INFINITY, largestWith<Real>);
}

template NodePtr<float> makeConv(snn::ConvOp, const Context<float> &);
template NodePtr<double> makeConv(snn::ConvOp, const Context<double> &);
template NodePtr<float> makeSumPool(snn::SumPoolOp);
template NodePtr<double> makeSumPool(snn::SumPoolOp);
template NodePtr<float> makeMaxPool(snn::MaxPoolOp);
template NodePtr<double> makeMaxPool(snn::MaxPoolOp);

} // namespace snncc::reference
