#include "compiler/codegen/cpu/Layers.h"

#include "compiler/codegen/common/Elementwise.h"
#include "compiler/codegen/common/Model.h"

using namespace mlir;

namespace snncc::cpu {

LayerEmitter::LayerEmitter(const Buffers &buffers, snn::ModelOp model, Expr steps)
    : code(steps.code()), buffers(buffers), steps(steps) {
  for (const snn::CellOp cell : countingCells(model))
    countBits.try_emplace(cell, code.constant(Code::vector(kLanes, code.i32()), 0));
}

void LayerEmitter::emit(snn::LayerOp layer) {
  if (llvm::any_of(*layer.getBody(),
                   [](Operation &op) { return isa<snn::GatherOp>(op) || snn::windowOf(&op); }))
    return code.loop(steps, [&](Expr step) { stepLayer(layer, step); });
  forEachTile(layer, [&](Tile tile) {
    code.loop(steps, [&](Expr step) { stepTile(layer, tile, step, {}); });
  });
  code.loop(steps, [&](Expr step) { FrameRow::at(buffers, layer, step).listEvents(); });
}

void LayerEmitter::emit(snn::LoopOp loop) {
  code.loop(steps, [&](Expr step) {
    for (const snn::LayerOp layer : loop.getOps<snn::LayerOp>())
      stepLayer(layer, step);
  });
}

void LayerEmitter::stepLayer(snn::LayerOp layer, Expr step) {
  WholeFrames whole;
  for (Operation &op : *layer.getBody()) {
    if (auto gather = dyn_cast<snn::GatherOp>(op))
      whole.gather.emplace(buffers, gather, step);
    else if (snn::windowOf(&op))
      whole.convolutions.try_emplace(&op, buffers, &op, step);
  }
  forEachTile(layer, [&](Tile tile) { stepTile(layer, tile, step, whole); });
  FrameRow::at(buffers, layer, step).listEvents();
}

Expr LayerEmitter::fault() {
  Expr fault = code.constant(code.i32(), 0);
  for (const auto [index, cell] : llvm::enumerate(countBits)) {
    const Expr overflowed = any(cell.second.get() > snn::kLargestCount);
    fault = select((fault == 0) & overflowed, fault.like(abi::kFaultFirstLayer + index), fault);
  }
  return fault;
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
        return scaleAndBias(buffers, op, neuron, whole.convolutions.at(op).load(neuron));
      return products.at(op).result(vector);
    };
    const Expr result = emitLayer(
        layer,
        {[&](Value frame) { return FrameRow::at(buffers, frame, step).load(neuron); },
         [&](snn::CellOp cell, ArrayRef<Expr> inputs) { return stepCell(cell, inputs, neuron); },
         connection});
    FrameRow::at(buffers, layer, step).store(neuron, result);
  }
}

Expr LayerEmitter::stepCell(snn::CellOp cell, ArrayRef<Expr> inputs, Expr neuron) {
  const SmallVector<Expr> params = llvm::map_to_vector(cell.getParams(), [&](Value param) {
    return buffers.parameter(cell, param)[neuron].load(kLanes);
  });
  const Array variables = buffers.storage.variables(cell).in(buffers.state);
  const SmallVector<Expr> state =
      llvm::map_to_vector(llvm::seq<int64_t>(cell.getStateNames().size()),
                          [&](int64_t index) { return variables[index][neuron].load(kLanes); });

  const CellStep next = emitCell(cell, inputs, params, state);
  for (const auto [index, value] : llvm::enumerate(next.state))
    variables[index][neuron].store(value);

  if (const auto *bits = countBits.find(cell); bits != countBits.end()) {
    const Expr neurons = neuron.to(code.i32()).splat(kLanes) + code.laneNumbers(kLanes);
    const bool isPadded =
        paddedSizeOf(cell->getParentOfType<snn::LayerOp>()) > cell.getType().getSize();
    bits->second |=
        isPadded ? select(neurons < cell.getType().getSize(), next.output, next.output.like(0))
                 : next.output;
  }
  return next.output;
}

} // namespace snncc::cpu
