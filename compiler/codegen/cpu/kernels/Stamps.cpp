#include "compiler/codegen/cpu/kernels/Stamps.h"

using namespace mlir;

namespace snncc::cpu {
namespace {

/// Up to this many slots along an axis are unrolled, which makes their offsets constants.
constexpr int64_t kMostUnrolledSlots = 5;

void forEachSlotAlong(Code &code, const StampAxis &axis, function_ref<void(Expr)> body) {
  if (axis.slots() > kMostUnrolledSlots)
    return code.loop(axis.slots(), body);
  for (int64_t slot = 0; slot < axis.slots(); ++slot)
    body(code.index(slot));
}

} // namespace

Stamps::Stamps(Operation *product)
    : window(*snn::windowOf(product)), rows(window.rows), columns(window.columns),
      pixelWidth(llvm::alignTo(window.outputChannels, kLanes)),
      slotWidth(window.groups == 1 ? pixelWidth : window.outputsPerGroup()),
      tilesLieInPixels(
          window.outputChannels % *product->getParentOfType<snn::LayerOp>().getTile() == 0) {}

SmallVector<int64_t> Stamps::weightShape() const {
  return {rows.phases(), columns.phases(), window.inputChannels,
          rows.slots(),  columns.slots(),  slotWidth};
}

SmallVector<int64_t> Stamps::imageShape() const {
  return {rows.extent(), columns.extent(), pixelWidth};
}

Placement Stamps::place(Expr input) const {
  Code &code = input.code();
  const Expr index = input.to(code.i32());
  const Expr channel =
      window.channelsFirst ? index / window.inputPixels() : index % window.inputChannels;
  const Expr pixel =
      window.channelsFirst ? index % window.inputPixels() : index / window.inputChannels;
  const Expr y = (pixel / window.columns.input).to(code.i64());
  const Expr x = (pixel % window.columns.input).to(code.i64());
  return {channel, rows.phaseOf(y), columns.phaseOf(x), rows.anchorOf(y), columns.anchorOf(x)};
}

void Stamps::forEachSlot(Code &code, function_ref<void(Expr, Expr)> body) const {
  forEachSlotAlong(code, rows, [&](Expr row) {
    forEachSlotAlong(code, columns, [&](Expr column) { body(row, column); });
  });
}

Array Stamps::under(const Array &image, const Placement &at, Expr row, Expr column) const {
  return image[at.anchorRow - rows.distanceOf(row)][at.anchorColumn - columns.distanceOf(column)];
}

Array Stamps::pixelOf(const Array &image, Expr pixel) const {
  Code &code = pixel.code();
  const Expr index = pixel.to(code.i32());
  return image[(index / window.columns.output).to(code.i64()) + rows.border()]
              [(index % window.columns.output).to(code.i64()) + columns.border()];
}

} // namespace snncc::cpu
