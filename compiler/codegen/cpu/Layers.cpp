#include "compiler/codegen/cpu/Layers.h"

#include "compiler/codegen/cpu/EventLists.h"
#include "compiler/codegen/cpu/Products.h"
#include "compiler/codegen/cpu/SparseLayers.h"

using namespace mlir;

namespace snncc::cpu {

LayerEmitter::LayerEmitter(const Buffers &buffers, snn::ModelOp model, Expr steps)
    : code(steps.code()), buffers(buffers), steps(steps), cells(buffers, model) {
  model.walk([&](snn::LayerOp layer) {
    if (layer.getSparse())
      wakeAllPixels(buffers, layer);
  });
}

void LayerEmitter::emit(snn::LayerOp layer) {
  if (llvm::any_of(*layer.getBody(),
                   [](Operation &op) { return isa<snn::GatherOp>(op) || snn::windowOf(&op); }))
    return code.loop(steps, [&](Expr step) { stepLayer(layer, step); });
  forEachTile(layer, [&](Tile tile) {
    code.loop(steps, [&](Expr step) { stepTile(layer, tile, step, {}); });
  });
  code.loop(steps, [&](Expr step) { listEvents(FrameRow::at(buffers, layer, step)); });
}

void LayerEmitter::emit(snn::LoopOp loop) {
  code.loop(steps, [&](Expr step) {
    for (const snn::LayerOp layer : loop.getOps<snn::LayerOp>())
      stepLayer(layer, step);
  });
}

void LayerEmitter::stepLayer(snn::LayerOp layer, Expr step) {
  code.setLoc(layer.getLoc());
  if (layer.getSparse())
    return stepAwakePixels(buffers, cells, layer, step);
  if (layer.getRouted())
    return routeEvents(buffers, layer, step);
  WholeFrames whole;
  for (Operation &op : *layer.getBody()) {
    if (auto gather = dyn_cast<snn::GatherOp>(op))
      whole.gather.emplace(buffers, gather, step);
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
    if (snn::isProduct(&op) && !snn::windowOf(&op))
      products.try_emplace(&op, buffers, &op, tile, step);

  for (int64_t vector = 0; vector < tile.vectors(); ++vector) {
    const Expr neuron = tile.firstNeuronOf(vector);
    const auto connection = [&](Operation *op) {
      if (whole.gather)
        return whole.gather->result(tile, vector);
      if (snn::windowOf(op))
        return whole.convolutions.at(op).take(tile, vector);
      return products.at(op).result(vector);
    };
    const Expr result = emitLayer(
        layer, {[&](Value frame) { return FrameRow::at(buffers, frame, step).load(neuron); },
                [&](snn::CellOp cell, ArrayRef<Expr> inputs) {
                  return cells.step(cell, inputs, neuron).output;
                },
                connection});
    FrameRow::at(buffers, layer, step).store(neuron, result);
  }
}

} // namespace snncc::cpu
