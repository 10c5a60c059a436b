#include "compiler/codegen/cpu/Events.h"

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
  if (!row.slots.events) {
    const Variable bits(wholeMask());
    return code.loop(number(), [&](Expr /*event*/) {
      body(code.make<math::CountTrailingZerosOp>(bits.get()).to(code.i64()));
      bits.set(bits.get() & (bits.get() - 1));
    });
  }
  const Array events = row.slots.events.in(row.scratch);
  code.loop(start(row.row), start(row.row + 1), [&](Expr event) { body(events[event].load()); });
}

Expr Events::number() const {
  return row.slots.events ? start(row.row + 1) - start(row.row)
                          : popcount(wholeMask()).to(row.code.i64());
}

Expr Events::total() const {
  return haveCounts() ? row.slots.totals.in(row.scratch)[row.row].load() : number();
}

Expr Events::wholeMask() const {
  Code &code = row.code;
  const int64_t size = row.type().getSize();
  const Type bits = code.getIntegerType(llvm::alignTo(size, kWordBits));
  const Array words = row.elements().as(code.i64());
  Expr mask = words.load().to(bits);
  if (size > kWordBits)
    mask = mask | words[1].load().to(bits) << kWordBits;
  return mask & code.constant(code.getIntegerAttr(
                    bits, APInt::getLowBitsSet(bits.getIntOrFloatBitWidth(), size)));
}

} // namespace snncc::cpu
