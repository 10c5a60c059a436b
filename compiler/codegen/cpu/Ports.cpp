#include "compiler/codegen/cpu/Ports.h"

#include "compiler/codegen/common/Elementwise.h"
#include "compiler/codegen/common/Model.h"
#include "compiler/codegen/cpu/Calls.h"
#include "compiler/codegen/cpu/Legality.h"
#include "compiler/codegen/cpu/kernels/Cells.h"
#include "compiler/codegen/cpu/kernels/EventLists.h"

using namespace mlir;

namespace snncc::cpu {
namespace {

/// A strip has enough independent sums to hide an addition's latency, and still fits in registers.
constexpr int64_t kSummaryStrip = 4 * kLanes;

/// Copies only the words that hold an event, since nothing reads the others.
void readEventsAlone(const FrameRow &row, const Array &source) {
  const EventList list(row);
  forEachBusyWord(
      row, [&](Expr first) { return any(source[first].load(kWordBits) != 0); },
      [&](Expr first, int64_t width) {
        const Expr counts = source[first].load(width).slice(0, kWordBits);
        row.store(first, counts);
        list.appendStored(first, width);
      });
  list.close();
}

void readSteps(const Buffers &buffers, Value frame, Range steps) {
  Code &code = steps.first.code();
  const snn::FrameType type = snn::frameTypeOf(frame);
  const Array source(buffers.input, type.isReal() ? code.f32() : code.i8(), type.getSize());
  const Variable spikeBits(code.constant(Code::vector(kWordBits, code.i8()), 0));

  steps.forEach([&](Expr step) {
    const FrameRow row = FrameRow::at(buffers, frame, step);
    if (type.isReal())
      return row.elements().copyFrom(source[step], type.getSize());
    if (row.slots.totals && isOnlyReadAsEvents(frame))
      return readEventsAlone(row, source[step]);
    code.loopInStrips(type.getSize(), kWordBits, [&](Expr first, int64_t width) {
      const Expr bytes = source[step][first].load(width).slice(0, kWordBits);
      if (!row.isMask())
        return row.store(first, bytes);
      spikeBits |= bytes;
      row.elements().as(code.i64())[first / kWordBits].store((bytes != 0).bitcast(code.i64()));
    });
    listEvents(row);
  });
  if (type.getKind() == snn::ValueKind::Spikes)
    recordFault(buffers, buffers.storage.inputFault(), any(spikeBits.get() > 1));
}

} // namespace

/// Threads can share out the steps unless their events go into one list.
void readInput(const Buffers &buffers, snn::ScanOp scan, Expr steps) {
  const Value frame = scan.getInputFrames().front();
  const Range all{steps.like(0), steps};
  openFrame(buffers, frame);
  if (sharesSamples(scan) && !buffers.storage.frame(frame).slots->events)
    shareOut(buffers, steps, all,
             [&](const Buffers &own, Range some, Range /*all*/) { readSteps(own, frame, some); });
  else
    readSteps(buffers, frame, all);
  closeFrame(buffers, frame, steps);
}

void writeOutputs(const Buffers &buffers, snn::ScanOp scan, Expr output, Expr steps) {
  Code &code = steps.code();
  const Array target(output, code.f32(), recordedSizeOf(scan));
  code.loop(select(target.isNull(), steps.like(0), steps), [&](Expr step) {
    int64_t first = 0;
    for (const Value frame : scan.getYield().getOutputs()) {
      const int64_t size = snn::frameTypeOf(frame).getSize();
      code.loopInStrips(size, kLanes, [&](Expr neuron, int64_t width) {
        const Expr values = toOutput(FrameRow::at(buffers, frame, step).load(neuron));
        target[step][first][neuron].store(values.slice(0, width));
      });
      first += size;
    }
  });
}

void summarizeOutput(const Buffers &buffers, Value frame, Expr summary, Expr reduction,
                     Expr steps) {
  Code &code = steps.code();
  const Array target(summary, code.f64());
  const auto summarizeStrip = [&](abi::Reduction known, Expr first, int64_t width) {
    std::map<int64_t, Variable> summaries; // The key is the first neuron's offset in the strip.
    const auto lanesAt = [&](int64_t offset) { return std::min(kLanes, width - offset); };
    for (int64_t offset = 0; offset < width; offset += kLanes)
      summaries.emplace(offset, target[first + offset].load(lanesAt(offset)).slice(0, kLanes));
    code.loop(steps, [&](Expr step) {
      const FrameRow row = FrameRow::at(buffers, frame, step);
      for (const auto &[offset, sum] : summaries)
        sum.set(reduce(known, sum.get(), toReal(row.load(first + offset))));
    });
    for (const auto &[offset, sum] : summaries)
      target[first + offset].store(sum.get().slice(0, lanesAt(offset)));
  };
  switchOnReduction(reduction, [&](abi::Reduction known) {
    code.loopInStrips(snn::frameTypeOf(frame).getSize(), kSummaryStrip,
                      [&](Expr first, int64_t width) { summarizeStrip(known, first, width); });
  });
}

} // namespace snncc::cpu
