#include "compiler/codegen/cpu/kernels/Cells.h"

#include "compiler/codegen/common/Model.h"

using namespace mlir;

namespace snncc::cpu {

Cells::Cells(const Buffers &buffers, snn::ModelOp model)
    : code(buffers.state.code()), buffers(buffers) {
  for (const snn::MapOp cell : countingCells(model))
    countBits.try_emplace(cell, code.constant(Code::vector(kLanes, code.i32()), 0));
}

MapStep Cells::step(snn::MapOp cell, ArrayRef<Expr> inputs, Tile tile, int64_t vector) {
  const Expr neuron = tile.firstNeuronOf(vector);
  const Array variables = buffers.storage.variables(cell).in(buffers.state);
  const SmallVector<Expr> state =
      llvm::map_to_vector(llvm::seq<int64_t>(cell.getStateNames().size()),
                          [&](int64_t index) { return variables[index][neuron].load(kLanes); });

  MapStep next = emitMap(cell, inputs, parametersOf(cell, tile, vector), state);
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
  return next;
}

Expr Cells::unrest(snn::MapOp cell, ArrayRef<Expr> state, Tile tile, int64_t vector) const {
  const Expr nothing = code.constant(Code::vector(kLanes, code.f32()), 0);
  const MapStep idle = emitMap(cell, nothing, parametersOf(cell, tile, vector), state);
  // The next state matters only where there is no spike, so it need not wait for that answer.
  {
    const OpBuilder::InsertionGuard guard(code);
    code.setInsertionPointAfterValue(idle.output);
    Value(idle.output).replaceAllUsesWith(idle.output.like(0));
  }
  Expr changed = idle.output.signedTo(code.i32());
  for (const auto [before, after] : llvm::zip_equal(state, idle.state))
    changed = changed | (before.bitcast(changed.type()) ^ after.bitcast(changed.type()));
  return changed;
}

Expr Cells::fault() const {
  Expr fault = code.constant(code.i32(), 0);
  for (const auto [index, cell] : llvm::enumerate(countBits)) {
    const Expr overflowed = any(cell.second.get() > snn::kLargestCount);
    fault = select((fault == 0) & overflowed, fault.like(abi::kFaultFirstLayer + index), fault);
  }
  return fault;
}

SmallVector<Expr> Cells::parametersOf(snn::MapOp cell, Tile tile, int64_t vector) const {
  return llvm::map_to_vector(
      cell.getParams(), [&](Value param) { return buffers.perNeuron(cell, param, tile, vector); });
}

} // namespace snncc::cpu
