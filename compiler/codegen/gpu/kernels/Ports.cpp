#include "compiler/codegen/gpu/kernels/Ports.h"

#include "compiler/codegen/common/Elementwise.h"
#include "compiler/codegen/common/Model.h"
#include "runtime/abi/GpuKernels.h"

using namespace mlir;

namespace snncc::gpu {
namespace {

/// Expands sixteen bits to sixteen bytes. The factor copies four bits to every seventh position, so
/// that each byte's lowest bit gets a different one of them.
Expr spreadBits(Expr bits) {
  SmallVector<Expr> words;
  for (int64_t first = 0; first < abi::kGpuInputGroup; first += 4)
    words.push_back((((bits >> first) & 0xf) * 0x00204081) & 0x01010101);
  return vectorOf(words);
}

/// Returns the row of the input and output buffers that holds a step of a sample.
Expr portRow(const Workspace &space, Expr sample, Expr step) {
  return sample * space.arguments.steps + step;
}

/// Returns the output as [row][value]. Spikes take a byte each, unless probes share their rows.
Array recordedRows(const Workspace &space) {
  snn::ScanOp scan = space.storage.getScan();
  const Value output = scan.getYield().getOutputs().front();
  const bool isBytes =
      snn::frameTypeOf(output).getKind() == snn::ValueKind::Spikes && !scan.getProbes();
  return {space.arguments.output, isBytes ? space.code().i8() : space.code().f32(),
          recordedSizeOf(scan)};
}

Expr initialSummary(const Workspace &space) {
  Code &code = space.code();
  return select(space.arguments.reduction == static_cast<int64_t>(abi::Reduction::Max),
                code.constant(code.getF64FloatAttr(-INFINITY)), code.constant(code.f64(), 0));
}

} // namespace

int64_t inputGroupsOf(Value input) {
  return llvm::divideCeil(snn::frameTypeOf(input).getSize(), abi::kGpuInputGroup);
}

void unpackInput(const Workspace &space, Value input, Expr sample, Expr step, Expr row,
                 Expr group) {
  Code &code = space.code();
  const snn::FrameType type = snn::frameTypeOf(input);
  const Array target = space.rowsOf(input).bytes(row);
  const auto source = [&](Type element, int64_t perGroup) {
    return Array(space.arguments.input, element, inputGroupsOf(input) * perGroup,
                 /*alignsVectors=*/true)[portRow(space, sample, step)];
  };
  if (type.getKind() == snn::ValueKind::Spikes)
    return storeVector(target, group,
                       spreadBits(source(code.i16(), 1)[group].load().to(code.i32())));

  const int64_t vectors = type.isReal() ? sizeof(float) : 1;
  const Array values = source(code.i8(), vectors * kVectorBytes);
  for (int64_t index = 0; index < vectors; ++index)
    storeVector(target, group * vectors + index, loadVector(values, group * vectors + index));
}

void recordProbe(const Workspace &space, size_t index, Expr sample, Expr step, Expr row,
                 Expr neuron) {
  const ValueRange frames = space.storage.getScan().getYield().getOutputs();
  int64_t first = 0;
  for (const Value before : frames.take_front(index))
    first += snn::frameTypeOf(before).getSize();
  recordedRows(space)[portRow(space, sample, step)][first][neuron].store(
      toOutput(space.rowsOf(frames[index]).load(row, neuron)));
}

Expr isRecording(const Workspace &space) { return recordedRows(space).isNull() == 0; }

Readout::Readout(const Workspace &space, Value output, Expr sample, Expr neuron)
    : space(space), output(output), sample(sample), neuron(neuron), summary(initialSummary(space)) {
  space.code().when(space.isResumed(sample), [&] { summary.set(stored().load()); });
}

void Readout::take(Expr firstStep, Expr steps, Expr firstRow) const {
  Code &code = space.code();
  const auto valueAt = [&](Expr step) {
    return space.rowsOf(output).load(space.row(step, firstRow), neuron);
  };
  switchOnReduction(space.arguments.reduction, [&](abi::Reduction reduction) {
    code.loop(steps, [&](Expr step) {
      summary.set(reduce(reduction, summary.get(), toReal(valueAt(step))));
    });
  });

  const Array target = recordedRows(space);
  code.loop(select(target.isNull(), steps.like(0), steps), [&](Expr step) {
    const Expr value = valueAt(step);
    target[portRow(space, sample, firstStep + step)][neuron].store(
        target.elementType().isF32() ? toOutput(value) : value.to(code.i8()));
  });
}

Array Readout::stored() const {
  return Array(space.arguments.summaries, space.code().f64(), size())[sample][neuron];
}

} // namespace snncc::gpu
