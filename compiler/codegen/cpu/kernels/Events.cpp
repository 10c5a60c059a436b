#include "compiler/codegen/cpu/kernels/Events.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace snncc::cpu {

void Events::forEach(function_ref<void(Event)> body) const {
  forEachNeuron([&](Expr neuron) {
    body({neuron, haveCounts() ? row.elements()[neuron].load().to(row.code.i32()) : Expr()});
  });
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
  if (row.slots.events) {
    const Array events = row.slots.events.in(row.scratch);
    return code.loop(start(row.row), start(row.row + 1),
                     [&](Expr event) { body(events[event].load()); });
  }
  for (int64_t first = 0; first < row.type().getSize(); first += kWordBits) {
    const Variable bits(wordAt(first));
    code.loop(popcount(bits.get()), [&](Expr /*event*/) {
      body(code.make<math::CountTrailingZerosOp>(bits.get()) + first);
      bits.set(bits.get() & (bits.get() - 1));
    });
  }
}

Expr Events::number() const {
  if (row.slots.events)
    return start(row.row + 1) - start(row.row);
  Expr bits = row.code.index(0);
  for (int64_t first = 0; first < row.type().getSize(); first += kWordBits)
    bits = bits + popcount(wordAt(first));
  return bits;
}

Expr Events::total() const {
  return haveCounts() ? row.slots.totals.in(row.scratch)[row.row].load() : number();
}

Expr Events::wordAt(int64_t first) const {
  const int64_t width = std::min(kWordBits, row.type().getSize() - first);
  return row.elements().as(row.code.i64())[first / kWordBits].load() &
         static_cast<int64_t>(llvm::maskTrailingOnes<uint64_t>(width));
}

} // namespace snncc::cpu
