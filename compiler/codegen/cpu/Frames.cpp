#include "compiler/codegen/cpu/Frames.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace snncc::cpu {
namespace {

using snn::ValueKind;

/// For each value of a byte, the positions of its set bits.
Array bitPositions(Code &code) {
  constexpr int64_t kByteValues = 256;
  std::vector<uint16_t> positions(kByteValues * kLanes);
  for (int64_t byte = 0; byte < kByteValues; ++byte)
    for (int64_t bit = 0, found = 0; bit < kLanes; ++bit)
      if (byte >> bit & 1)
        positions[byte * kLanes + found++] = bit;
  const auto type = RankedTensorType::get({kByteValues, kLanes}, code.i16());
  return constantTable(code, "bit_positions", DenseElementsAttr::get(type, ArrayRef(positions)));
}

} // namespace

FrameRow::FrameRow(const Buffers &buffers, const FrameSlots &slots, Expr row)
    : code(row.code()), slots(slots), scratch(buffers.scratch), row(row) {}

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

void FrameRow::store(Expr neuron, Expr values) const {
  if (type().getKind() == ValueKind::Spikes)
    elements()[neuron / kLanes].store(values.bitcast(code.i8()));
  else
    elements()[neuron].store(values.to(slots.rows.element));
}

void FrameRow::listEvents() const {
  if (!slots.events)
    return;
  const Variable end(start(row));
  const Variable sum(code.index(0));
  code.loopInStrips(type().getSize(), kWordBits, [&](Expr first, int64_t width) {
    const Expr counts = slots.totals ? elements()[first].load(kWordBits) : Expr();
    const Expr bits = counts ? (counts != 0).bitcast(code.i64())
                             : elements().as(code.i64())[first / kWordBits].load();
    const Expr word = bits & static_cast<int64_t>(llvm::maskTrailingOnes<uint64_t>(width));
    code.when(word != 0, [&] {
      appendEvents(word, first, width, end);
      if (counts)
        sum += sumOfLanes(counts.slice(0, width).slice(0, kWordBits).to(code.i32())).to(code.i64());
    });
  });
  slots.starts.in(scratch)[row + 1].store(end.get());
  if (slots.totals)
    slots.totals.in(scratch)[row].store(sum.get());
}

/// Each byte of the word writes eight entries, and keeps as many as it has bits. That takes no
/// branch, which on spikes would be mispredicted.
void FrameRow::appendEvents(Expr word, Expr first, int64_t width, const Variable &end) const {
  const Array events = slots.events.in(scratch).unaligned();
  const Expr base = first.to(events.elementType()).splat(kLanes);
  for (int64_t bit = 0; bit < width; bit += kLanes) {
    const Expr byte = (word >> bit) & 0xff;
    const Expr positions = bitPositions(code)[byte].load(kLanes).to(events.elementType());
    events[end.get()].store(positions + (base + bit));
    end += popcount(byte);
  }
}

void FrameRow::forEachEvent(function_ref<void(Expr)> body) const {
  if (!slots.events) {
    const Variable bits(wholeMask());
    return code.loop(eventCount(), [&](Expr /*event*/) {
      body(code.make<math::CountTrailingZerosOp>(bits.get()).to(code.i64()));
      bits.set(bits.get() & (bits.get() - 1));
    });
  }
  const Array events = slots.events.in(scratch);
  code.loop(start(row), start(row + 1), [&](Expr event) { body(events[event].load()); });
}

Expr FrameRow::eventCount() const {
  return slots.events ? start(row + 1) - start(row) : popcount(wholeMask()).to(code.i64());
}

Expr FrameRow::wholeMask() const {
  const int64_t size = type().getSize();
  const Type bits = code.getIntegerType(llvm::alignTo(size, kWordBits));
  const Array words = elements().as(code.i64());
  Expr mask = words.load().to(bits);
  if (size > kWordBits)
    mask = mask | words[1].load().to(bits) << kWordBits;
  return mask & code.constant(code.getIntegerAttr(
                    bits, APInt::getLowBitsSet(bits.getIntOrFloatBitWidth(), size)));
}

Expr FrameRow::total() const {
  return slots.totals ? slots.totals.in(scratch)[row].load() : eventCount();
}

void restoreCarriedFrames(const Buffers &buffers) {
  for (const FrameSlots &slots : llvm::make_second_range(buffers.storage.allFrames())) {
    if (!slots.kept)
      continue;
    const FrameRow before(buffers, slots, buffers.scratch.code().index(0));
    before.elements().copyFrom(slots.kept.in(buffers.state), slots.kept.shape.front());
    before.listEvents();
  }
}

void keepCarriedFrames(const Buffers &buffers, Expr steps) {
  for (const FrameSlots &slots : llvm::make_second_range(buffers.storage.allFrames()))
    if (slots.kept)
      slots.kept.in(buffers.state)
          .copyFrom(FrameRow(buffers, slots, steps).elements(), slots.kept.shape.front());
}

} // namespace snncc::cpu
