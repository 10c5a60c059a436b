#include "compiler/codegen/cpu/Gathers.h"

#include "compiler/codegen/common/Elementwise.h"
#include "compiler/codegen/common/Model.h"
#include "compiler/codegen/cpu/EventLists.h"
#include "compiler/codegen/cpu/Events.h"
#include "compiler/codegen/cpu/Legality.h"

using namespace mlir;

namespace snncc::cpu {

Gather::Gather(const Buffers &buffers, snn::GatherOp op, Expr step)
    : code(step.code()), buffers(buffers), op(op),
      values(buffers.storage.workspace(op)
                 .in(op.getHistory() ? buffers.state : buffers.scratch)
                 .unaligned()),
      size(inputSizeOf(op) * (op.getHistory() + 1)), newest(code.int32(0)) {
  // The ring turns backwards, so that older rows follow the newest, as the table counts them.
  if (op.getHistory()) {
    const Array cursor = values[size + 1].as(code.i32());
    newest = select(cursor.load() == 0, code.int32(size), cursor.load()) - inputSizeOf(op);
    cursor.store(newest);
  }
  Array row = values[newest];
  for (const Value input : op.getInputs()) {
    const FrameRow frame = FrameRow::at(buffers, input, step);
    code.loopInStrips(frame.type().getSize(), kLanes, [&](Expr first, int64_t lanes) {
      row[first].store(widenFor(op.getType(), frame.load(first)).slice(0, lanes));
    });
    row = row[frame.type().getSize()];
  }
}

Expr Gather::result(Tile tile, int64_t vector) const {
  return sumOfTaps(code, op, kLanes, [&](Expr tap) {
    return pick(buffers.matrixRow(op, op.getTable(), tile, tap)[vector * kLanes].load(kLanes));
  });
}

Expr Gather::pick(Expr entries) const {
  Expr places = entries;
  if (op.getHistory()) {
    places = entries + newest.splat(kLanes);
    places = select(places < size, places, places - size);
  }
  // Unsigned, the entry for zero is the largest of all.
  places = select(entries < size, places, places.like(size));
  return vectorOf(llvm::map_to_vector(llvm::seq(kLanes),
                                      [&](int64_t lane) { return values[places[lane]].load(); }));
}

void routeEvents(const Buffers &buffers, snn::LayerOp layer, Expr step) {
  Code &code = step.code();
  auto gather = layer.getYielded().getDefiningOp<snn::GatherOp>();
  const FrameRow row = FrameRow::at(buffers, layer, step);
  row.clear();
  std::optional<EventList> list;
  if (row.slots.events)
    list.emplace(row);

  Events(FrameRow::at(buffers, gather.getInputs().front(), step)).forEach([&](Event event) {
    const Expr output = buffers.parameter(gather, gather.getTable())[event.input].load();
    const Expr count = event.count ? event.count : code.int32(1);
    const auto deliver = [&] {
      const Expr isFirst = row.add(output, count);
      if (list)
        list->add(output, isFirst, count);
    };
    if (dropsInputs(gather))
      code.when(output < gather.getType().getSize(), deliver);
    else
      deliver();
  });
  if (list)
    list->close();
}

} // namespace snncc::cpu
