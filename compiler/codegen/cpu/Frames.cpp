#include "compiler/codegen/cpu/Frames.h"

#include "compiler/codegen/cpu/kernels/EventLists.h"

using namespace mlir;

namespace snncc::cpu {

using snn::ValueKind;

FrameRow FrameRow::at(const Buffers &buffers, Value frame, Expr step) {
  const FrameUse use = buffers.storage.frame(frame);
  return {buffers, *use.slots, step + (1 - use.lag)};
}

Expr FrameRow::load(Expr neuron) const {
  if (type().getKind() == ValueKind::Spikes)
    return elements()[neuron / kLanes].load().bitcast(Code::vector(kLanes, code.i1()));
  const Expr values = elements()[neuron].load(kLanes);
  return type().isReal() ? values : values.to(code.i32());
}

Expr FrameRow::loadAt(Expr neuron, int64_t lanes) const {
  if (type().getKind() != ValueKind::Spikes)
    return elements().unaligned()[neuron].load(lanes).to(type().getScalarType());
  // A vector's bits may lie in two bytes.
  const Expr bytes = elements().unaligned()[neuron / kLanes].load(lanes == 1 ? 1 : 2);
  const Expr bits = bytes.bitcast(lanes == 1 ? code.i8() : code.i16()).to(code.i32());
  return (bits >> neuron % kLanes)
      .to(code.getIntegerType(lanes))
      .bitcast(Code::vector(lanes, code.i1()));
}

void FrameRow::store(Expr neuron, Expr values) const {
  if (type().getKind() == ValueKind::Spikes)
    elements()[neuron / kLanes].store(values.bitcast(code.i8()));
  else
    elements()[neuron].store(values.to(slots.rows.element));
}

Expr FrameRow::add(Expr neuron, Expr count) const {
  if (type().getKind() == ValueKind::Spikes) {
    const Array byte = elements()[neuron / kLanes];
    const Expr before = byte.load();
    const Expr after = before | (count << neuron % kLanes).to(code.i8());
    byte.store(after);
    return before != after;
  }
  const Expr before = elements()[neuron].load();
  // The sum saturates. It can wrap only after a fault, but a neuron that wrapped to zero would be
  // listed again, past the list's end.
  const Expr sum = before + count.to(before.type());
  elements()[neuron].store(select(sum < before, sum.like(-1), sum));
  return before == 0;
}

void openFrame(const Buffers &buffers, Value frame) {
  const FrameSlots &slots = *buffers.storage.frame(frame).slots;
  if (slots.starts)
    slots.starts.in(buffers.scratch).clear(2);
  if (!slots.kept)
    return;
  const FrameRow before(buffers, slots, buffers.scratch.code().index(0));
  before.elements().copyFrom(slots.kept.in(buffers.state), slots.kept.shape.front());
  listEvents(before);
}

void closeFrame(const Buffers &buffers, Value frame, Expr steps) {
  if (const FrameSlots &slots = *buffers.storage.frame(frame).slots; slots.kept)
    slots.kept.in(buffers.state)
        .copyFrom(FrameRow(buffers, slots, steps).elements(), slots.kept.shape.front());
}

} // namespace snncc::cpu
