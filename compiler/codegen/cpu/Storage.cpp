#include "compiler/codegen/cpu/Storage.h"

#include "compiler/codegen/Buffers.h"
#include "compiler/codegen/common/Gathering.h"
#include "compiler/codegen/common/Parameters.h"
#include "compiler/codegen/cpu/Legality.h"
#include "compiler/codegen/cpu/kernels/Stamps.h"
#include "runtime/abi/Program.h"

using namespace mlir;

namespace snncc::cpu {

using snn::BufferUse;

Storage::Storage(snn::ScanOp scan) : scan(scan), rows(*scan.getBlockSteps() + 1) {
  SmallVector<snn::LayerOp> allLayers;
  scan.walk([&](snn::LayerOp layer) { allLayers.push_back(layer); });

  // A layer reads whole tiles of the frames that have its size.
  DenseMap<int64_t, int64_t> paddedSizes;
  for (snn::LayerOp layer : allLayers) {
    int64_t &padded = paddedSizes[layer.getType().getSize()];
    padded = std::max(padded, paddedSizeOf(layer));
  }

  SmallVector<Value> stored(scan.getInputFrames());
  llvm::append_range(stored, allLayers);
  for (const Value value : stored) {
    const int64_t size = snn::frameTypeOf(value).getSize();
    placeFrame(value, llvm::alignTo(std::max(size, paddedSizes.lookup(size)), kWordBits));
  }
  for (const Value carried : scan.getCarriedFrames())
    if (FrameSlots &frame = frames[scan.getStored(carried)]; !frame.kept)
      frame.kept = state.add(frame.rows.element, frame.rows.shape.back());
  for (const snn::LayerOp layer : allLayers)
    placeLayer(layer);
}

void Storage::askForBuffers() const {
  for (const auto &[value, frame] : frames) {
    const LayerSlots layer = layers.lookup(value.getDefiningOp());
    snncc::askForBuffers(value, {{BufferUse::Frame, frame.memory.bytes()},
                                 {BufferUse::Work, layer.work.bytes()},
                                 {BufferUse::Zeros, layer.zeros.bytes()}});
  }
}

FrameUse Storage::frame(Value value) const {
  return {&frames.find(scan.getStored(value))->second, scan.isLate(value) ? 1 : 0};
}

void Storage::placeFrame(Value value, int64_t paddedSize) {
  Builder types(scan.getContext());
  FrameSlots &frame = frames[value];
  frame.type = snn::frameTypeOf(value);
  frame.memory = Layout(offsetOf(value, BufferUse::Frame));
  if (frame.type.getKind() == snn::ValueKind::Spikes)
    frame.rows = frame.memory.add(types.getI8Type(), {rows, paddedSize / kLanes});
  else
    frame.rows = frame.memory.add(
        frame.type.isReal() ? Type(types.getF32Type()) : types.getI16Type(), {rows, paddedSize});
  // A lookup or a gather may load a whole vector from a row's last value on.
  frame.memory.add(types.getF32Type(), kLanes);
}

void Storage::placeEvents(Value value) {
  Builder types(scan.getContext());
  FrameSlots &frame = frames[scan.getStored(value)];
  const int64_t size = frame.type.getSize();
  if (frame.events ||
      (frame.type.getKind() == snn::ValueKind::Spikes && size <= kMostUnlistedSpikes))
    return;
  const Type index = llvm::isUInt<16>(size - 1) ? types.getI16Type() : types.getI32Type();
  frame.starts = frame.memory.add(types.getI64Type(), rows + 1);
  if (frame.type.getKind() == snn::ValueKind::Counts)
    frame.totals = frame.memory.add(types.getI64Type(), rows);
  frame.busyWords = frame.memory.add(types.getI32Type(), size / kWordBits);
  // Listing writes a whole vector at the end of the list.
  frame.events = frame.memory.add(index, rows * size + kLanes);
}

void Storage::placeLayer(snn::LayerOp layer) {
  layers[layer] = {.work = Layout(offsetOf(layer, BufferUse::Work)),
                   .zeros = Layout(offsetOf(layer, BufferUse::Zeros))};
  if (layer.getRouted())
    placeEvents(layer.getGathering()->getOperand(0));
  for (Operation &op : *layer.getBody()) {
    for (OpOperand &operand : op.getOpOperands())
      if (const Value param = operand.get(); isPerNeuron(operand))
        parameters[{&op, param}] = prepared.add(cast<ShapedType>(param.getType()).getElementType(),
                                                periodOf(&op, param) + *layer.getTile());
    if (auto map = dyn_cast<snn::MapOp>(op))
      cells[map] = state.add(Float32Type::get(map.getContext()),
                             {std::ssize(map.getStateNames()), paddedSizeOf(layer)});
    if (auto history = dyn_cast<snn::HistoryOp>(op))
      rings[history] =
          state.add(wideTypeOf(history.getType()),
                    history.getInput().getType().getSize() * (history.getSteps() + 1) + 1);
    if (auto product = dyn_cast<snn::ProductOp>(op))
      placeProduct(layer, product);
  }
}

void Storage::placeProduct(snn::LayerOp layer, snn::ProductOp product) {
  Builder types(product);
  parameters[{product, product.getWeights()}] = placeMatrix(layer, product);
  if (product.getWindow())
    placeImage(layer, product);
  auto exact = dyn_cast<snn::IntProductOp>(*product);
  if (!exact)
    return;

  const int64_t tile = *layer.getTile();
  placeEvents(product.getInput());
  if (LayerSlots &slots = layers[layer]; exact.mayOverflow() && !product.getWindow()) {
    slots.spilledTile = slots.work.add(types.getI32Type(), tile);
    slots.wideTile = slots.work.add(types.getI64Type(), tile);
  }
  if (const std::optional<int64_t> group = layer.getLookup(); group && canLookUp(product)) {
    const int64_t groups = llvm::divideCeil(product.getTerms(), *group);
    tables[product] =
        prepared.add(types.getI32Type(), {paddedSizeOf(layer) / tile, groups, 1 << *group, tile});
  }
}

Slot Storage::placeMatrix(snn::LayerOp layer, snn::ProductOp product) {
  const Type element = cast<ShapedType>(product.getWeights().getType()).getElementType();
  if (product.getWindow())
    return prepared.add(element, Stamps(product).weightShape());
  // In a loop, a step takes every tile of a row, and the processor fetches ahead along it. An odd
  // number of cache lines keeps the rows from competing for the same few sets.
  constexpr int64_t kLine = abi::kBufferAlignment / sizeof(float);
  const int64_t tile = *layer.getTile();
  if (isa<snn::LoopOp>(layer->getParentOp()) && paddedSizeOf(layer) > tile) {
    const int64_t lines = llvm::divideCeil(paddedSizeOf(layer), kLine) | 1;
    return prepared.add(element, {product.getTerms(), lines * kLine});
  }
  return prepared.add(element, {paddedSizeOf(layer) / tile, product.getTerms(), tile});
}

/// An array that is accessed by whole vectors gets one vector of padding.
void Storage::placeImage(snn::LayerOp layer, snn::ProductOp product) {
  Builder types(product);
  const Stamps stamps(product);
  auto exact = dyn_cast<snn::IntProductOp>(*product);
  const Type sum = exact ? Type(types.getI32Type()) : types.getF32Type();
  const bool mayOverflow = exact && exact.mayOverflow();

  Layout &work = layers[layer].work;
  ImageSlots &image = images[product];
  image.sums = layers[layer].zeros.add(sum, stamps.imageShape());
  if (!stamps.tilesLieInPixels)
    image.flatSums = work.add(sum, paddedSizeOf(layer) + kLanes);
  const int64_t imageRows = stamps.rows.extent();
  const int64_t imageColumns = stamps.columns.extent();
  if (layer.getSparse()) {
    image.isAwake = work.add(types.getI8Type(), {imageRows, imageColumns + kLanes});
    image.awake = work.add(types.getI32Type(), stamps.window.outputPixels() + kLanes);
  }
  if (mayOverflow && canMeasureCoverage(product))
    image.anchored = work.add(types.getI32Type(), {imageRows, imageColumns});
  if (mayOverflow)
    image.wideSums = work.add(types.getI64Type(), stamps.imageShape());
}

Expr Buffers::perNeuron(Operation *user, Value param, Tile tile, int64_t vector) const {
  const int64_t period = periodOf(user, param);
  const Array values = parameter(user, param);
  if (period == snn::frameTypeOf(user->getResult(0)).getSize())
    return values[tile.firstNeuronOf(vector)].load(kLanes);
  const Expr first = tile.width % period == 0 ? tile.index.like(0) : tile.firstNeuronOf(0) % period;
  return (period % kLanes == 0 ? values : values.unaligned())[first][vector * kLanes].load(kLanes);
}

Array Buffers::matrixRow(Operation *user, Value param, Tile tile, Expr row) const {
  const Slot &slot = storage.parameter(user, param);
  const bool keepsRowsWhole = slot.shape.size() == 2;
  return keepsRowsWhole ? slot.in(prepared)[row][tile.firstNeuronOf(0)]
                        : slot.in(prepared)[tile.index][row];
}

} // namespace snncc::cpu
