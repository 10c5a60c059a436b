// Convolutions and pooling, one output pixel after another.
#include "compiler/reference/Matrix.h"

namespace snncc::reference {
namespace {

/// Calls `visit(tap, source)`, row by row, with each input pixel that an output pixel reads.
void forEachTap(const snn::Window &window, int64_t pixel, auto visit) {
  const snn::WindowAxis &rows = window.rows;
  const snn::WindowAxis &columns = window.columns;
  for (int64_t tapRow = 0; tapRow < rows.kernel; ++tapRow)
    for (int64_t tapColumn = 0; tapColumn < columns.kernel; ++tapColumn) {
      const int64_t row = rows.source(pixel / columns.output, tapRow);
      const int64_t column = columns.source(pixel % columns.output, tapColumn);
      if (rows.contains(row) && columns.contains(column))
        visit(tapRow * columns.kernel + tapColumn, row * columns.input + column);
    }
}

/// From [out][in][taps] to [taps][in][out], which is the order of a real sum.
template <typename T> Values<T> tapsFirst(const Values<T> &weights, const snn::Window &window) {
  Values<T> matrix;
  for (int64_t tap = 0; tap < window.taps(); ++tap)
    for (int64_t in = 0; in < window.inputsPerGroup(); ++in)
      for (int64_t out = 0; out < window.outputChannels; ++out)
        matrix.push_back(weights[(out * window.inputsPerGroup() + in) * window.taps() + tap]);
  return matrix;
}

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
  Values<Real> patch; // [taps][in]
  Values<Real> sums;  // Of one group at one pixel.
};

template <typename Real> class SumPool final : public Node<Real> {
public:
  explicit SumPool(snn::SumPoolOp op) : window(op.getWindow()) {}

  void step(Node<Real>::Inputs inputs, Node<Real>::Output sums) override {
    llvm::fill(sums, 0);
    for (int64_t pixel = 0; pixel < window.outputPixels(); ++pixel)
      forEachTap(window, pixel, [&](int64_t /*tap*/, int64_t source) {
        for (int64_t channel = 0; channel < window.inputChannels; ++channel)
          sums[channel * window.outputPixels() + pixel] +=
              inputs.front()[channel * window.inputPixels() + source];
      });
  }

private:
  snn::Window window;
};

} // namespace

template <typename Real> NodePtr<Real> makeConv(snn::ConvOp op, const Context<Real> &context) {
  return std::make_unique<Convolution<Real>>(op, context);
}

template <typename Real> NodePtr<Real> makeSumPool(snn::SumPoolOp op) {
  return std::make_unique<SumPool<Real>>(op);
}

template NodePtr<float> makeConv(snn::ConvOp, const Context<float> &);
template NodePtr<double> makeConv(snn::ConvOp, const Context<double> &);
template NodePtr<float> makeSumPool(snn::SumPoolOp);
template NodePtr<double> makeSumPool(snn::SumPoolOp);

} // namespace snncc::reference
