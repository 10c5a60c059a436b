#include "compiler/codegen/cpu/windows/Stamps.h"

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

snn::WindowAxis rowsOfImage(const snn::Window &window, snn::LayerOp layer) {
  snn::WindowAxis rows = window.rows;
  if (!layer.getBand())
    return rows;
  rows.output =
      std::min(rows.output, bandSizeOf(layer) / (window.columns.output * window.outputChannels));
  rows.input = rows.reached();
  rows.padding = 0;
  return rows;
}

/// A pixel has room for whole vectors, and for whole panels.
int64_t pixelWidthOf(const snn::Window &window, snn::LayerOp layer) {
  const int64_t panel = layer.getGather() ? layer.getPanel()->getColumns() : kLanes;
  return llvm::alignTo(window.outputChannels, panel);
}

} // namespace

Stamps::Stamps(Operation *op)
    : product(cast<snn::ProductOp>(op)), window(*product.getWindow()),
      isBanded(layerOf(op).getBand()), rows(rowsOfImage(window, layerOf(op))),
      columns(window.columns), pixelWidth(pixelWidthOf(window, layerOf(op))),
      slotWidth(window.groups == 1
                    ? static_cast<int64_t>(llvm::alignTo(window.outputChannels, kLanes))
                    : window.outputsPerGroup()),
      tilesLieInPixels(window.outputChannels % *layerOf(op).getTile() == 0) {}

SmallVector<int64_t> Stamps::weightShape() const {
  return {rows.phases(), columns.phases(), window.inputChannels,
          rows.slots(),  columns.slots(),  slotWidth};
}

SmallVector<int64_t> Stamps::imageShape() const {
  return {rows.extent(), columns.extent(), pixelWidth};
}

Band Stamps::band(Expr index) const {
  const Expr firstRow = index * rows.outputs();
  return {firstRow, min(index.like(rows.outputs()), index.like(window.rows.output) - firstRow)};
}

Expr Stamps::topOf(const Band &band) const {
  return band.firstRow * window.rows.stride - window.rows.padding;
}

Placement Stamps::place(Expr input, const Band &band) const {
  Code &code = input.code();
  const Expr index = input.to(code.i32());
  const Expr channel =
      window.channelsFirst ? index / window.inputPixels() : index % window.inputChannels;
  const Expr pixel =
      window.channelsFirst ? index % window.inputPixels() : index / window.inputChannels;
  const Expr row = (pixel / window.columns.input).to(code.i64());
  const Expr y = isBanded ? row - topOf(band) : row;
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
