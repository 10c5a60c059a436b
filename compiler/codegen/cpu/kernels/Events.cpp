#include "compiler/codegen/cpu/kernels/Events.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace snncc::cpu {

Events::Events(const FrameRow &row) : row(row) {
  if (!row.slots.events)
    return;
  const Array starts = row.slots.starts.in(row.scratch)[row.row];
  list = row.slots.events.in(row.scratch);
  entries = {starts.load(), starts[1].load()};
  if (haveCounts())
    totalCount = row.slots.totals.in(row.scratch)[row.row].load();
}

Events::Events(const FrameRow &row, const Array &list, Expr number)
    : row(row), list(list), entries{number.like(0), number} {
  if (!haveCounts())
    return;
  const Variable sum(row.code.index(0));
  forEach([&](Event event) { sum += event.count.to(row.code.i64()); });
  totalCount = sum.get();
}

void Events::forEach(function_ref<void(Event)> body) const {
  forEachNeuron([&](Expr neuron) { body({neuron, row.loadEvent(neuron)}); });
}

void Events::forEachQuickly(function_ref<void(Event)> body) const {
  if (!haveCounts())
    return forEach(body);
  row.code.when(
      total() == number(), [&] { forEachNeuron([&](Expr neuron) { body({neuron, {}}); }); },
      [&] { forEach(body); });
}

void Events::forEachNeuron(function_ref<void(Expr)> body) const {
  Code &code = row.code;
  if (list)
    return entries.forEach([&](Expr entry) { body((*list)[entry].load()); });
  for (int64_t first = 0; first < row.type().getSize(); first += kWordBits) {
    const Variable bits(wordAt(first));
    code.loop(popcount(bits.get()), [&](Expr /*event*/) {
      body(code.make<math::CountTrailingZerosOp>(bits.get()) + first);
      bits.set(bits.get() & (bits.get() - 1));
    });
  }
}

Expr Events::number() const {
  if (list)
    return entries.end - entries.first;
  Expr bits = row.code.index(0);
  for (int64_t first = 0; first < row.type().getSize(); first += kWordBits)
    bits = bits + popcount(wordAt(first));
  return bits;
}

Expr Events::total() const { return haveCounts() ? totalCount : number(); }

Expr Events::wordAt(int64_t first) const {
  const int64_t width = std::min(kWordBits, row.type().getSize() - first);
  return row.nonzeroWord(row.code.index(first)) &
         static_cast<int64_t>(llvm::maskTrailingOnes<uint64_t>(width));
}

} // namespace snncc::cpu
