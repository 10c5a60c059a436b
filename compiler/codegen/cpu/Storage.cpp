#include "compiler/codegen/cpu/Storage.h"

#include "compiler/codegen/common/Elementwise.h"
#include "compiler/codegen/common/Model.h"

using namespace mlir;

namespace snncc::cpu {

Storage::Storage(snn::ScanOp scan) : scan(scan), rows(*scan.getBlockSteps() + 1) {
  SmallVector<snn::LayerOp> layers;
  scan.walk([&](snn::LayerOp layer) { layers.push_back(layer); });

  // A layer reads whole tiles of the frames that have its size.
  DenseMap<int64_t, int64_t> paddedSizes;
  int64_t widestTile = 0;
  for (snn::LayerOp layer : layers) {
    int64_t &padded = paddedSizes[layer.getType().getSize()];
    padded = std::max(padded, paddedSizeOf(layer));
    widestTile = std::max<int64_t>(widestTile, *layer.getTile());
  }
  spill = scratch.add(Float32Type::get(scan.getContext()), widestTile);

  SmallVector<Value> stored(scan.getInputFrames());
  llvm::append_range(stored, layers);
  for (const Value value : stored) {
    const int64_t size = snn::frameTypeOf(value).getSize();
    placeFrame(value, llvm::alignTo(std::max(size, paddedSizes.lookup(size)), kWordBits));
  }
  for (const Value carried : scan.getCarriedFrames())
    if (FrameSlots &frame = frames[storedAs(scan, carried)]; !frame.kept)
      frame.kept = state.add(frame.rows.element, frame.rows.shape.back());
  for (const snn::LayerOp layer : layers)
    placeLayer(layer);
}

FrameUse Storage::frame(Value value) const {
  return {&frames.find(storedAs(scan, value))->second, scan.getCarrySource(value) ? 1 : 0};
}

void Storage::placeFrame(Value value, int64_t paddedSize) {
  Builder types(scan.getContext());
  FrameSlots &frame = frames[value];
  frame.type = snn::frameTypeOf(value);
  switch (frame.type.getKind()) {
  case snn::ValueKind::Spikes:
    frame.rows = scratch.add(types.getI8Type(), {rows, paddedSize / kLanes});
    break;
  case snn::ValueKind::Counts:
    frame.rows = scratch.add(types.getI16Type(), {rows, paddedSize});
    break;
  case snn::ValueKind::Real:
    frame.rows = scratch.add(types.getF32Type(), {rows, paddedSize});
    break;
  }
}

void Storage::placeEvents(FrameSlots &frame) {
  Builder types(scan.getContext());
  const int64_t size = frame.type.getSize();
  if (frame.type.getKind() == snn::ValueKind::Spikes && size <= kMostUnlistedSpikes)
    return;
  const Type index = llvm::isUInt<16>(size - 1) ? types.getI16Type() : types.getI32Type();
  // Listing writes a whole vector at the end of the list.
  frame.events = scratch.add(index, rows * size + kLanes);
  frame.starts = scratch.add(types.getI64Type(), rows + 1);
  if (frame.type.getKind() == snn::ValueKind::Counts)
    frame.totals = scratch.add(types.getI64Type(), rows);
}

void Storage::placeLayer(snn::LayerOp layer) {
  for (Operation &op : *layer.getBody()) {
    for (const Value operand : op.getOperands())
      if (auto type = dyn_cast<RankedTensorType>(operand.getType());
          type && !parameters.contains({&op, operand}))
        parameters[{&op, operand}] = placeParameter(layer, &op, type);
    placeWorkspace(layer, &op);
    if (auto cell = dyn_cast<snn::CellOp>(op))
      cells[cell] = state.add(Float32Type::get(cell.getContext()),
                              {std::ssize(cell.getStateNames()), paddedSizeOf(layer)});
    if (auto product = dyn_cast<snn::IntLinearOp>(op))
      if (FrameSlots &input = frames[storedAs(scan, product.getInput())]; !input.events)
        placeEvents(input);
  }
}

Slot Storage::placeParameter(snn::LayerOp layer, Operation *user, RankedTensorType type) {
  const Type element = type.getElementType();
  if (type.getRank() == 1)
    return prepared.add(element, paddedSizeOf(layer));
  if (snn::windowOf(user))
    return prepared.add(element, type.getNumElements());
  const int64_t tile = *layer.getTile();
  return prepared.add(element, {paddedSizeOf(layer) / tile, type.getDimSize(0), tile});
}

void Storage::placeWorkspace(snn::LayerOp layer, Operation *op) {
  Builder types(op);
  if (auto gather = dyn_cast<snn::GatherOp>(op)) {
    const int64_t values = inputSizeOf(gather) * (gather.getHistory() + 1);
    workspaces[op] =
        (gather.getHistory() ? state : scratch).add(wideTypeOf(gather.getType()), values + 2);
  } else if (const snn::WindowAttr window = snn::windowOf(op)) {
    const int64_t sums = paddedSizeOf(layer) + window.getValue().outputChannels;
    auto exact = dyn_cast<snn::IntLinearOp>(op);
    workspaces[op] = scratch.add(exact ? Type(types.getI32Type()) : types.getF32Type(), sums);
    if (exact && exact.getHeadroom())
      wideWorkspaces[op] = scratch.add(types.getI64Type(), sums);
  }
}

} // namespace snncc::cpu
