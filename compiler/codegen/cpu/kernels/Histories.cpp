#include "compiler/codegen/cpu/kernels/Histories.h"

#include "compiler/codegen/common/Gathering.h"

using namespace mlir;

namespace snncc::cpu {

History::History(const Buffers &buffers, snn::HistoryOp op, Expr step)
    : code(step.code()), buffers(buffers), op(op),
      values(buffers.storage.ring(op).in(buffers.state).unaligned()),
      rowSize(op.getInput().getType().getSize()),
      ringSize(rowSize * (op.getStepsAttr().getInt() + 1)) {
  // The ring turns backwards, so that older rows follow the newest, as they do in the result.
  const Array cursor = values[ringSize].as(code.i32());
  newest = select(cursor.load() == 0, code.int32(ringSize), cursor.load()) - rowSize;
  cursor.store(newest);
  const FrameRow frame = FrameRow::at(buffers, op.getInput(), step);
  code.loopInStrips(rowSize, kLanes, [&](Expr first, int64_t lanes) {
    values[newest][first].store(widenFor(op.getType(), frame.load(first)).slice(0, lanes));
  });
}

Expr History::result(Tile tile, int64_t vector) const {
  const Expr first = tile.firstNeuronOf(vector).to(code.i32());
  const Expr neurons = min(first.splat(tile.lanes) + code.laneNumbers(tile.lanes),
                           code.int32(op.getType().getSize() - 1).splat(tile.lanes));
  if (op.getAges()) {
    // Ages are clamped, so that no weight file can cause a read outside the ring.
    const Expr ages = min(buffers.perNeuron(op, op.getAges(), tile, vector),
                          neurons.like(op.getStepsAttr().getInt()));
    return narrowFor(op.getType(), pick(ages * rowSize + neurons));
  }
  const Variable run(code.constant(Code::vector(tile.lanes, values.elementType()), 0));
  const Expr place = placeOf(first);
  code.when(
      place + tile.lanes <= ringSize, [&] { run.set(values[place].load(tile.lanes)); },
      [&] { run.set(pick(neurons)); });
  return narrowFor(op.getType(), run.get());
}

Expr History::placeOf(Expr entry) const {
  const Expr place = entry + newest.splat(entry.lanes());
  return select(place < ringSize, place, place - ringSize);
}

Expr History::pick(Expr entries) const {
  const Expr places = placeOf(entries);
  return vectorOf(llvm::map_to_vector(llvm::seq(entries.lanes()),
                                      [&](int64_t lane) { return values[places[lane]].load(); }));
}

} // namespace snncc::cpu
