#include "compiler/codegen/cpu/kernels/Cells.h"

using namespace mlir;

namespace snncc::cpu {

void recordFault(const Buffers &buffers, const Slot &fault, Expr condition) {
  Code &code = condition.code();
  code.when(condition, [&] { fault.in(buffers.state).store(code.constant(code.i8(), 1)); });
}

Cells::Cells(const Buffers &buffers, snn::LayerOp layer)
    : code(buffers.scratch.code()), buffers(buffers) {
  for (snn::MapOp cell : layer.getOps<snn::MapOp>())
    if (cell.getChecked())
      countBits.try_emplace(cell, code.constant(Code::vector(layer.getLanes(), code.i32()), 0));
}

SmallVector<Expr> Cells::load(snn::MapOp cell, Tile tile, int64_t vector) const {
  return llvm::map_to_vector(llvm::seq<int64_t>(cell.getStateNames().size()), [&](int64_t index) {
    const Array variables = buffers.storage.variables(cell).in(buffers.state);
    return variables[index][tile.firstNeuronOf(vector)].load(tile.lanes);
  });
}

void Cells::store(snn::MapOp cell, ArrayRef<Expr> state, Tile tile, int64_t vector) const {
  for (const auto [index, value] : llvm::enumerate(state))
    buffers.storage.variables(cell).in(buffers.state)[index][tile.firstNeuronOf(vector)].store(
        value);
}

MapStep Cells::step(snn::MapOp cell, ArrayRef<Expr> inputs, Tile tile, int64_t vector) {
  const Expr neuron = tile.firstNeuronOf(vector);
  MapStep next = emitMap(cell, inputs, parametersOf(cell, tile, vector), load(cell, tile, vector));
  store(cell, next.state, tile, vector);

  if (const auto *bits = countBits.find(cell); bits != countBits.end()) {
    const Expr neurons = neuron.to(code.i32()).splat(tile.lanes) + code.laneNumbers(tile.lanes);
    const bool isPadded = paddedSizeOf(layerOf(cell)) > cell.getType().getSize();
    bits->second |=
        isPadded ? select(neurons < cell.getType().getSize(), next.output, next.output.like(0))
                 : next.output;
  }
  return next;
}

MapStep Cells::stepSilently(snn::MapOp cell, Expr input, ArrayRef<Expr> state, Tile tile,
                            int64_t vector) const {
  MapStep next = emitMap(cell, input, parametersOf(cell, tile, vector), state);
  const OpBuilder::InsertionGuard guard(code);
  code.setInsertionPointAfterValue(next.output);
  Value(next.output).replaceAllUsesWith(next.output.like(0));
  return next;
}

Expr Cells::unrest(snn::MapOp cell, ArrayRef<Expr> state, Tile tile, int64_t vector) const {
  const Expr nothing = code.constant(Code::vector(tile.lanes, code.f32()), 0);
  const MapStep idle = stepSilently(cell, nothing, state, tile, vector);
  Expr changed = idle.output.signedTo(code.i32());
  for (const auto [before, after] : llvm::zip_equal(state, idle.state))
    changed = changed | (before.bitcast(changed.type()) ^ after.bitcast(changed.type()));
  return changed;
}

void Cells::recordFaults() const {
  for (const auto &[cell, bits] : countBits)
    recordFault(buffers, buffers.storage.faultOf(cast<snn::MapOp>(cell)),
                any(bits.get() > snn::kLargestCount));
}

SmallVector<Expr> Cells::parametersOf(snn::MapOp cell, Tile tile, int64_t vector) const {
  return llvm::map_to_vector(
      cell.getParams(), [&](Value param) { return buffers.perNeuron(cell, param, tile, vector); });
}

} // namespace snncc::cpu
