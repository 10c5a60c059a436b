#include "compiler/codegen/cpu/Storage.h"

#include "compiler/codegen/common/Elementwise.h"
#include "compiler/codegen/common/Model.h"
#include "compiler/codegen/cpu/Legality.h"
#include "compiler/codegen/cpu/Stamps.h"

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
  spill = scratch.add(Builder(scan).getI32Type(), widestTile);
  wideSpill = scratch.add(Builder(scan).getI64Type(), widestTile);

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
    // A lookup reads a whole word from any byte.
    frame.rows = scratch.add(types.getI8Type(), {rows + 1, paddedSize / kLanes});
    break;
  case snn::ValueKind::Counts:
    frame.rows = scratch.add(types.getI16Type(), {rows, paddedSize});
    break;
  case snn::ValueKind::Real:
    frame.rows = scratch.add(types.getF32Type(), {rows, paddedSize});
    break;
  }
}

void Storage::placeEvents(Value value) {
  Builder types(scan.getContext());
  FrameSlots &frame = frames[storedAs(scan, value)];
  const int64_t size = frame.type.getSize();
  if (frame.events ||
      (frame.type.getKind() == snn::ValueKind::Spikes && size <= kMostUnlistedSpikes))
    return;
  const Type index = llvm::isUInt<16>(size - 1) ? types.getI16Type() : types.getI32Type();
  // Listing writes a whole vector at the end of the list.
  frame.events = scratch.add(index, rows * size + kLanes);
  frame.starts = scratch.add(types.getI64Type(), rows + 1);
  if (frame.type.getKind() == snn::ValueKind::Counts)
    frame.totals = scratch.add(types.getI64Type(), rows);
  frame.busyWords = scratch.add(types.getI32Type(), size / kWordBits);
}

void Storage::placeLayer(snn::LayerOp layer) {
  const int64_t tile = *layer.getTile();
  for (Operation &op : *layer.getBody()) {
    for (const Value operand : op.getOperands())
      if (auto type = dyn_cast<RankedTensorType>(operand.getType());
          type && !parameters.contains({&op, operand}))
        parameters[{&op, operand}] = placeParameter(layer, &op, type);
    if (auto cell = dyn_cast<snn::CellOp>(op))
      cells[cell] = state.add(Float32Type::get(cell.getContext()),
                              {std::ssize(cell.getStateNames()), paddedSizeOf(layer)});
    if (auto gather = dyn_cast<snn::GatherOp>(op); gather && layer.getRouted()) {
      placeEvents(gather.getInputs().front());
    } else if (gather) {
      const int64_t values = inputSizeOf(gather) * (gather.getHistory() + 1);
      workspaces[gather] =
          (gather.getHistory() ? state : scratch).add(wideTypeOf(gather.getType()), values + 2);
    }
    if (snn::windowOf(&op))
      placeImage(layer, &op);

    auto product = dyn_cast<snn::IntLinearOp>(op);
    if (!product)
      continue;
    placeEvents(product.getInput());
    if (const std::optional<int64_t> group = layer.getLookup(); group && canLookUp(product)) {
      const int64_t groups = llvm::divideCeil(product.getInput().getType().getSize(), *group);
      tables[product] = prepared.add(product.getWeights().getType().getElementType(),
                                     {paddedSizeOf(layer) / tile, groups, 1 << *group, tile});
    }
  }
}

Slot Storage::placeParameter(snn::LayerOp layer, Operation *user, RankedTensorType type) {
  const Type element = type.getElementType();
  if (layer.getRouted())
    return prepared.add(element, inputSizeOf(cast<snn::GatherOp>(user)));
  if (snn::windowOf(user)) {
    const Stamps stamps(user);
    if (type.getRank() == 2)
      return prepared.add(element, stamps.weightShape());
    if (stamps.tilesLieInPixels)
      return prepared.add(element, stamps.window.outputChannels);
  }
  if (type.getRank() == 1)
    return prepared.add(element, paddedSizeOf(layer));
  // In a loop, a step takes every tile of a row, and the processor fetches ahead along it. An odd
  // number of cache lines keeps the rows from competing for the same few sets.
  constexpr int64_t kLine = abi::kBufferAlignment / sizeof(float);
  const int64_t tile = *layer.getTile();
  if (isa<snn::LoopOp>(layer->getParentOp()) && paddedSizeOf(layer) > tile) {
    const int64_t lines = llvm::divideCeil(paddedSizeOf(layer), kLine) | 1;
    return prepared.add(element, {type.getDimSize(0), lines * kLine});
  }
  return prepared.add(element, {paddedSizeOf(layer) / tile, type.getDimSize(0), tile});
}

/// What is read or written by whole vectors has room for one more.
void Storage::placeImage(snn::LayerOp layer, Operation *product) {
  Builder types(product);
  const Stamps stamps(product);
  auto exact = dyn_cast<snn::IntLinearOp>(product);
  const Type sum = exact ? Type(types.getI32Type()) : types.getF32Type();
  const bool mayOverflow = exact && exact.getHeadroom();

  ImageSlots &image = images[product];
  image.sums = scratch.add(sum, stamps.imageShape());
  if (mayOverflow)
    image.wideSums = scratch.add(types.getI64Type(), stamps.imageShape());
  if (!stamps.tilesLieInPixels)
    image.flatSums = scratch.add(sum, paddedSizeOf(layer) + kLanes);
  const int64_t imageRows = stamps.rows.extent();
  const int64_t imageColumns = stamps.columns.extent();
  if (mayOverflow && canMeasureCoverage(product))
    image.anchored = scratch.add(types.getI32Type(), {imageRows, imageColumns});
  if (layer.getSparse()) {
    image.isAwake = scratch.add(types.getI8Type(), {imageRows, imageColumns + kLanes});
    image.awake = scratch.add(types.getI32Type(), stamps.window.outputPixels() + kLanes);
  }
}

Array Buffers::matrixRow(Operation *user, Value param, Tile tile, Expr row) const {
  const Slot &slot = storage.parameter(user, param);
  const bool keepsRowsWhole = slot.shape.size() == 2;
  return keepsRowsWhole ? slot.in(prepared)[row][tile.firstNeuronOf(0)]
                        : slot.in(prepared)[tile.index][row];
}

} // namespace snncc::cpu
