#include "compiler/codegen/cpu/Layers.h"

#include "compiler/codegen/cpu/kernels/EventLists.h"
#include "compiler/codegen/cpu/kernels/Products.h"
#include "compiler/codegen/cpu/kernels/Routes.h"
#include "compiler/codegen/cpu/kernels/SparseLayers.h"

using namespace mlir;

namespace snncc::cpu {

LayerEmitter::LayerEmitter(const Buffers &buffers, snn::ModelOp model, Expr steps)
    : code(steps.code()), buffers(buffers), steps(steps), cells(buffers, model) {}

/// In a loop the order is step, layer, tile, event.
void LayerEmitter::emit(Operation *stage) {
  stage->walk([&](snn::LayerOp layer) {
    openFrame(buffers, layer);
    if (layer.getSparse())
      wakeAllPixels(buffers, layer);
  });
  if (auto layer = dyn_cast<snn::LayerOp>(stage))
    run(layer);
  else if (isa<snn::LoopOp>(stage))
    code.loop(steps,
              [&](Expr step) { stage->walk([&](snn::LayerOp layer) { stepLayer(layer, step); }); });
  stage->walk([&](Operation *op) {
    if (isa<snn::LayerOp>(op))
      closeFrame(buffers, op->getResult(0), steps);
    if (snn::windowOf(op) && buffers.storage.sharesImages())
      clearBorder(buffers, op);
  });
}

/// The order is tile, step, event, so that a tile of weights stays in the cache for all the steps.
/// But a convolution or an op that gathers works on a whole frame, and then the step comes first.
void LayerEmitter::run(snn::LayerOp layer) {
  if (layer.getGathering() ||
      llvm::any_of(*layer.getBody(), [](Operation &op) { return snn::windowOf(&op).has_value(); }))
    return code.loop(steps, [&](Expr step) { stepLayer(layer, step); });
  forEachTile(layer, [&](Tile tile) {
    code.loop(steps, [&](Expr step) { stepTile(layer, tile, step, {}); });
  });
  code.loop(steps, [&](Expr step) { listEvents(FrameRow::at(buffers, layer, step)); });
}

void LayerEmitter::stepLayer(snn::LayerOp layer, Expr step) {
  code.setLoc(layer.getLoc());
  if (layer.getSparse())
    return stepAwakePixels(buffers, cells, layer, step);
  if (layer.getRouted())
    return routeEvents(buffers, layer, step);
  WholeFrames whole;
  for (Operation &op : *layer.getBody()) {
    if (auto history = dyn_cast<snn::HistoryOp>(op))
      whole.history.emplace(buffers, history, step);
    else if (snn::windowOf(&op))
      whole.convolutions.try_emplace(&op, buffers, &op, step);
  }
  forEachTile(layer, [&](Tile tile) { stepTile(layer, tile, step, whole); });
  listEvents(FrameRow::at(buffers, layer, step));
}

void LayerEmitter::forEachTile(snn::LayerOp layer, function_ref<void(Tile)> body) {
  code.setLoc(layer.getLoc());
  const int64_t width = *layer.getTile();
  code.loop(paddedSizeOf(layer) / width, [&](Expr index) { body({index, width}); });
}

/// The products come first, for the whole tile. The rest goes vector by vector, which frees the
/// sums' registers as it needs others.
void LayerEmitter::stepTile(snn::LayerOp layer, Tile tile, Expr step, const WholeFrames &whole) {
  std::map<Operation *, Product> products;
  for (Operation &op : *layer.getBody())
    if (isa<snn::ProductOp>(op) && !snn::windowOf(&op))
      products.try_emplace(&op, buffers, &op, tile, step);

  for (int64_t vector = 0; vector < tile.vectors(); ++vector) {
    const Expr neuron = tile.firstNeuronOf(vector);
    const auto connection = [&](Operation *op) {
      if (whole.history)
        return whole.history->result(tile, vector);
      if (snn::windowOf(op))
        return whole.convolutions.at(op).take(tile, vector);
      return products.at(op).result(vector);
    };
    const auto loadAt = [&](Value frame, Expr position, int64_t lanes) {
      return FrameRow::at(buffers, frame, step).loadAt(position, lanes);
    };
    const Expr result = emitLayer(
        layer, {{neuron, kLanes, loadAt},
                [&](Value frame) { return FrameRow::at(buffers, frame, step).load(neuron); },
                [&](snn::MapOp cell, ArrayRef<Expr> inputs) {
                  return cells.step(cell, inputs, tile, vector).output;
                },
                connection});
    FrameRow::at(buffers, layer, step).store(neuron, result);
  }
}

} // namespace snncc::cpu
