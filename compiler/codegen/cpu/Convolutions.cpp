#include "compiler/codegen/cpu/Convolutions.h"

#include <numeric>

using namespace mlir;

namespace snncc::cpu {
namespace {

/// The channels that one turn adds.
constexpr int64_t kChannelStrip = 4 * kLanes;

/// Up to this many taps along an axis are written out.
constexpr int64_t kMostUnrolledTaps = 5;

void forEachTap(Code &code, int64_t taps, function_ref<void(Expr)> body) {
  if (taps > kMostUnrolledTaps)
    return code.loop(taps, body);
  for (int64_t tap = 0; tap < taps; ++tap)
    body(code.index(tap));
}

/// The most outputs along `axis` that read one input.
int64_t reachOf(const snn::WindowAxis &axis) {
  const int64_t period = axis.stride / std::gcd(axis.stride, axis.dilation);
  return std::min<int64_t>(llvm::divideCeil(axis.kernel, period), axis.output);
}

} // namespace

Convolution::Convolution(const Buffers &buffers, Operation *product, Expr step)
    : code(step.code()), buffers(buffers), product(product),
      window(snn::windowOf(product).getValue()),
      frame(FrameRow::at(buffers, product->getOperand(0), step)),
      sums(buffers.storage.workspace(product).in(buffers.scratch)) {
  auto exact = dyn_cast<snn::IntLinearOp>(product);
  if (!exact) {
    // Inputs come channels last, so each output gets its terms by row, column and channel.
    sums.clear(neurons());
    code.loop(frame.type().getSize(),
              [&](Expr input) { scatter(sums, input, frame.elements()[input].load()); });
  } else if (exact.getHeadroom()) {
    wasWide = frame.total() > buffers.parameter(product, exact.getHeadroom()).load().to(code.i64());
    code.when(wasWide, [&] { sumInInt64(); }, [&] { scatterEvents(sums); });
  } else {
    scatterEvents(sums);
  }
}

Expr Convolution::load(Expr neuron) const {
  const Expr values = sums[neuron].load(kLanes);
  const Expr reals = values.signedTo(code.f32());
  return wasWide ? select(wasWide, values.bitcast(reals.type()), reals) : reals;
}

void Convolution::scatterEvents(const Array &to) const {
  to.clear(neurons());
  frame.forEachEvent([&](Expr input) {
    const bool hasCounts = frame.type().getKind() == snn::ValueKind::Counts;
    scatter(to, input, hasCounts ? frame.elements()[input].load().to(to.elementType()) : Expr());
  });
}

void Convolution::sumInInt64() const {
  const Array wide = buffers.storage.wideSums(product).in(buffers.scratch);
  scatterEvents(wide);
  code.loop(neurons(), [&](Expr neuron) {
    sums.as(code.f32())[neuron].store(wide[neuron].load().signedTo(code.f32()));
  });
}

void Convolution::scatter(const Array &to, Expr input, Expr factor) const {
  const Expr index = input.to(code.i32());
  const bool channelsFirst = snn::windowOf(product).getChannelsFirst();
  const Expr channel = channelsFirst ? index / window.inputPixels() : index % window.inputChannels;
  const Expr pixel = channelsFirst ? index % window.inputPixels() : index / window.inputChannels;
  const Expr firstOutput = channel / window.inputsPerGroup() * window.outputsPerGroup();
  const Array weights =
      buffers.parameter(product, product->getOperand(1))
          .unaligned()[channel % window.inputsPerGroup() * window.outputChannels + firstOutput];

  const int64_t perTap = window.inputsPerGroup() * window.outputChannels;
  const Array rowTaps =
      tapsOf(window.rows, "rows", window.columns.kernel * perTap,
             window.columns.output * window.outputChannels)[pixel / window.columns.input];
  const Array columnTaps = tapsOf(window.columns, "columns", perTap,
                                  window.outputChannels)[pixel % window.columns.input];

  forEachTap(code, reachOf(window.rows), [&](Expr row) {
    forEachTap(code, reachOf(window.columns), [&](Expr column) {
      const auto offset = [&](int64_t which) {
        return rowTaps[row][which].load() + columnTaps[column][which].load();
      };
      const Array terms = weights[offset(0)];
      const Array target = to.unaligned()[min(offset(1), code.int32(neurons())) + firstOutput];
      code.loopInStrips(window.outputsPerGroup(), kChannelStrip, [&](Expr first, int64_t lanes) {
        const Expr term = terms[first].load(lanes).signedTo(to.elementType());
        target[first].store(target[first].load(lanes) +
                            (factor ? factor.splat(lanes) * term : term));
      });
    });
  });
}

/// For each input position, the outputs that read it: [position][output][offset of the weights,
/// offset of the sums]. All have as many entries, so that the loop over them has no branch. The
/// surplus ones point past the image, to a pixel that nothing reads.
Array Convolution::tapsOf(const snn::WindowAxis &axis, StringRef name, int64_t weightStride,
                          int64_t sumStride) const {
  const int64_t reach = reachOf(axis);
  std::vector<int32_t> entries(axis.input * reach * 2);
  for (size_t at = 1; at < entries.size(); at += 2)
    entries[at] = neurons();
  std::vector<int64_t> found(axis.input);
  for (int64_t output = 0; output < axis.output; ++output)
    for (int64_t tap = 0; tap < axis.kernel; ++tap)
      if (const int64_t position = axis.source(output, tap); axis.contains(position)) {
        const int64_t at = 2 * (position * reach + found[position]++);
        entries[at] = tap * weightStride;
        entries[at + 1] = output * sumStride;
      }
  const auto type = RankedTensorType::get({axis.input, reach, 2}, code.i32());
  const std::string symbol = (name + "_" + Twine(buffers.storage.workspace(product).offset)).str();
  return constantTable(code, symbol, DenseElementsAttr::get(type, ArrayRef(entries)));
}

} // namespace snncc::cpu
