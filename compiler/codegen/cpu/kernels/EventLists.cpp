#include "compiler/codegen/cpu/kernels/EventLists.h"

using namespace mlir;

namespace snncc::cpu {
namespace {

/// In a row of up to this many words, looking for empty words costs more than listing them all.
constexpr int64_t kMostUnsiftedWords = 16;

/// Returns a table of the positions of the set bits, for each value of a byte.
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

/// Returns a type wide enough for the sum of one lane's counts.
Type totalTypeOf(const FrameRow &row) {
  const int64_t vectors = llvm::divideCeil(row.type().getSize(), kLanes);
  return llvm::isUInt<32>(vectors * snn::kLargestCountSum) ? row.code.i32() : row.code.i64();
}

} // namespace

/// Each byte writes eight entries, and keeps as many as it has bits. That takes no branch, which on
/// spikes would be mispredicted.
void IndexList::append(Expr bits, Expr first, int64_t width) const {
  Code &code = bits.code();
  const Expr base = first.to(entries.elementType()).splat(kLanes);
  for (int64_t bit = 0; bit < width; bit += kLanes) {
    const Expr byte = (bits.to(code.i64()) >> bit) & ((1 << std::min(kLanes, width - bit)) - 1);
    const Expr positions = bitPositions(code)[byte].load(kLanes).to(entries.elementType());
    entries[end()].store(positions + (base + bit));
    next += popcount(byte);
  }
}

void IndexList::appendIf(Expr condition, Expr index) const {
  entries[end()].store(index.to(entries.elementType()));
  next += condition.to(index.code().i64());
}

EventList::EventList(const FrameRow &row)
    : row(row),
      indices(row.slots.events.in(row.scratch), row.slots.starts.in(row.scratch)[row.row].load()),
      total(row.code.constant(Code::vector(kLanes, totalTypeOf(row)), 0)),
      routedTotal(row.code.index(0)) {}

void EventList::append(Expr neuron, Expr values) const {
  // Counts are tested after truncation, so that one out of range cannot leave an event of zero.
  const Expr stored = row.slots.totals ? values.to(row.slots.rows.element) : values;
  const int64_t lanes = values.lanes();
  indices.append((stored != 0).bitcast(row.code.getIntegerType(lanes)), neuron, lanes);
  for (int64_t first = 0; first < lanes; first += kLanes)
    total += values.slice(first, kLanes).to(totalTypeOf(row));
}

void EventList::appendStored(Expr neuron, int64_t width) const {
  indices.append(row.nonzeroWord(neuron), neuron, width);
  if (!row.slots.totals)
    return;
  for (int64_t offset = 0; offset < width; offset += kLanes) {
    const Expr counts = row.load(neuron + offset).slice(0, std::min(kLanes, width - offset));
    total += counts.slice(0, kLanes).to(totalTypeOf(row));
  }
}

void EventList::add(Expr neuron, Expr isFirst, Expr count) const {
  indices.appendIf(isFirst, neuron);
  routedTotal += count.to(row.code.i64());
}

void EventList::close() const {
  row.slots.starts.in(row.scratch)[row.row + 1].store(indices.end());
  if (!row.slots.totals)
    return;
  const Expr sum = sumOfLanes(total.get().to(row.code.i64())) + routedTotal.get();
  row.slots.totals.in(row.scratch)[row.row].store(sum);
}

void forEachBusyWord(const FrameRow &row, function_ref<Expr(Expr)> isBusy,
                     function_ref<void(Expr, int64_t)> body) {
  Code &code = row.code;
  const int64_t words = row.type().getSize() / kWordBits;
  if (words <= kMostUnsiftedWords)
    return code.loopInStrips(row.type().getSize(), kWordBits, body);
  const IndexList busy(row.slots.busyWords.in(row.scratch), code.index(0));
  code.loop(words, [&](Expr word) { busy.appendIf(isBusy(word * kWordBits), word); });
  code.loop(busy.end(), [&](Expr index) {
    body(row.slots.busyWords.in(row.scratch)[index].load().to(code.i64()) * kWordBits, kWordBits);
  });
  if (const int64_t rest = row.type().getSize() % kWordBits)
    body(code.index(words * kWordBits), rest);
}

void listNonzeros(const FrameRow &row, Range neurons, const Array &busyWords,
                  const IndexList &list) {
  Code &code = row.code;
  const Range words{neurons.first / kWordBits, (neurons.end + (kWordBits - 1)) / kWordBits};
  const auto lowest = [&](Expr count) {
    return select(count < kWordBits, (code.index(1) << count) - 1, code.index(-1));
  };
  const IndexList busy(busyWords, code.index(0));
  if (row.isMask())
    code.loop(words.first, words.end, kLanes, [&](Expr word) {
      const Expr isBusy = row.elements().as(code.i64()).unaligned()[word].load(kLanes) != 0;
      busy.append(isBusy.bitcast(code.i8()).to(code.i64()) & lowest(words.end - word), word,
                  kLanes);
    });
  else
    words.forEach([&](Expr word) { busy.appendIf(row.nonzeroWord(word * kWordBits) != 0, word); });

  code.loop(busy.end(), [&](Expr index) {
    const Expr first = busyWords[index].load().to(code.i64()) * kWordBits;
    const Expr inRange = lowest(neurons.end - first) ^ lowest(max(neurons.first, first) - first);
    list.append(row.nonzeroWord(first) & inRange, first, kWordBits);
  });
}

void listEvents(const FrameRow &row) {
  if (!row.slots.events)
    return;
  const EventList list(row);
  forEachBusyWord(
      row, [&](Expr neuron) { return row.nonzeroWord(neuron) != 0; },
      [&](Expr neuron, int64_t width) { list.appendStored(neuron, width); });
  list.close();
}

} // namespace snncc::cpu
