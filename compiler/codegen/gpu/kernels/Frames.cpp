#include "compiler/codegen/gpu/kernels/Frames.h"

#include "compiler/codegen/common/Parameters.h"

using namespace mlir;

namespace snncc::gpu {
namespace {

constexpr int64_t kVectorWords = kVectorBytes / sizeof(int32_t);

Array wordsOf(const Array &row, Expr index) {
  return row.as(index.code().i32())[index * kVectorWords];
}

} // namespace

Expr FrameRows::load(Expr row, Expr neuron) const {
  Code &code = row.code();
  if (layout.type.isReal())
    return floats(row)[neuron].load();
  const Expr low = bytes(row)[neuron].load();
  if (layout.type.getKind() == snn::ValueKind::Spikes)
    return low != 0;
  if (layout.planes == 1)
    return low.to(code.i32());
  return low.to(code.i32()) | bytes(row)[neuron][layout.planeBytes].load().to(code.i32()) << 8;
}

void FrameRows::store(Expr row, Expr neuron, Expr value) const {
  if (layout.type.isReal())
    return floats(row)[neuron].store(value);
  bytes(row)[neuron].store(value.to(row.code().i8()));
  if (layout.planes == 2)
    bytes(row)[neuron][layout.planeBytes].store((value >> 8).to(row.code().i8()));
}

FrameRows Workspace::allRowsOf(const FrameLayout &layout) const {
  const Expr rows = ((steps + 1) * samples).to(code().i64());
  const Array start =
      Array(frameMemory, code().i8())[rows * particular(code(), layout.offsetPerRow)];
  return {layout, Array(start.pointer(), code().i8(), layout.rowBytes, /*alignsVectors=*/true)};
}

FrameRows Workspace::rowsOf(Value frame) const {
  FrameRows all = allRowsOf(storage.frame(frame));
  if (storage.isCarried(frame))
    return all;
  return {all.layout, Array(all.bytes(samples).pointer(), code().i8(), all.layout.rowBytes,
                            /*alignsVectors=*/true)};
}

Expr Workspace::stateOf(Expr sample) const {
  return Array(arguments.state, code().i8(), storage.state.bytes())[sample].pointer();
}

Expr Workspace::perNeuron(Operation *user, Value param, Expr neuron) const {
  const int64_t period = periodOf(user, param);
  const bool repeats = period < snn::frameTypeOf(user->getResult(0)).getSize();
  return parameter(user, param)[repeats ? neuron % period : neuron].load();
}

Expr loadVector(const Array &row, Expr index) { return wordsOf(row, index).load(kVectorWords); }

void storeVector(const Array &row, Expr index, Expr words) { wordsOf(row, index).store(words); }

Expr loadCarried(const Workspace &space, const FrameLayout &layout, Expr sample, Expr index) {
  Code &code = space.code();
  const Variable words(code.constant(Code::vector(kVectorWords, code.i32()), 0));
  code.when(space.isResumed(sample),
            [&] { words.set(loadVector(layout.kept.in(space.stateOf(sample)), index)); });
  return words.get();
}

void storeCarried(const Workspace &space, const FrameLayout &layout, Expr sample, Expr index,
                  Expr words) {
  storeVector(layout.kept.in(space.stateOf(sample)), index, words);
}

} // namespace snncc::gpu
