#include "compiler/codegen/gpu/Gathers.h"

#include "compiler/codegen/common/Elementwise.h"
#include "compiler/codegen/common/Model.h"

using namespace mlir;

namespace snncc::gpu {
namespace {

/// The last steps of one input. Each input has its own cursor, so that threads share nothing.
class Ring {
public:
  Ring(const Workspace &space, snn::GatherOp op, Expr sample, Expr input)
      : rows(space.storage.variables(op).in(space.stateOf(sample))), input(input),
        length(op.getHistory()) {}

  Array at(Expr place) const { return rows[place][input]; }
  /// Where the next value goes.
  Array cursor() const { return rows[length][input].as(input.code().i32()); }
  Expr valueOfAge(Expr age) const { return at((cursor().load() + length - age) % length).load(); }

private:
  Array rows;
  Expr input;
  int64_t length;
};

Expr loadInput(const Workspace &space, snn::GatherOp op, Value frame, Expr row, Expr neuron) {
  return widenFor(op.getType(), space.rowsOf(frame).load(row, neuron));
}

void pickFromInputs(const Workspace &space, snn::GatherOp op, Expr row, Expr entry,
                    const Variable &value) {
  for (const Value input : op.getInputs()) {
    const int64_t size = snn::frameTypeOf(input).getSize();
    space.code().when(entry < size, [&] { value.set(loadInput(space, op, input, row, entry)); });
    entry = entry - size;
  }
}

void pickFromHistory(const Workspace &space, snn::GatherOp op, Expr firstStep, Expr row, Expr entry,
                     const Variable &value) {
  Code &code = space.code();
  const Expr sample = row % space.samples;
  const Expr age = entry / inputSizeOf(op);
  const Expr input = entry % inputSizeOf(op);
  const Expr ageOfLaunch = row / space.samples - firstStep;
  code.when(entry != -1, [&] {
    code.when(
        age <= ageOfLaunch,
        [&] {
          value.set(loadInput(space, op, op.getInputs().front(), row - age * space.samples, input));
        },
        [&] {
          code.when(space.isResumed(sample), [&] {
            value.set(Ring(space, op, sample, input).valueOfAge(age - ageOfLaunch));
          });
        });
  });
}

} // namespace

void gatherValue(const Workspace &space, snn::GatherOp op, Expr firstStep, Expr row, Expr neuron) {
  Code &code = space.code();
  const Expr result = sumOfTaps(code, op, /*lanes=*/1, [&](Expr tap) {
    const Expr entry = space.parameter(op.getTable())[tap * op.getType().getSize()][neuron].load();
    const Variable value(code.constant(wideTypeOf(op.getType()), 0));
    if (op.getHistory())
      pickFromHistory(space, op, firstStep, row, entry, value);
    else
      pickFromInputs(space, op, row, entry, value);
    return value.get();
  });
  space.resultOf(op).store(row, neuron, result);
}

void pushHistory(const Workspace &space, snn::GatherOp op, Expr firstStep, Expr endStep,
                 Expr sample, Expr input) {
  Code &code = space.code();
  const Ring ring(space, op, sample, input);
  const Expr length = code.int32(op.getHistory());
  const Variable cursor(code.int32(0));
  code.when(
      space.isResumed(sample), [&] { cursor.set(ring.cursor().load()); },
      [&] {
        code.loop(length, [&](Expr place) {
          ring.at(place).store(code.constant(wideTypeOf(op.getType()), 0));
        });
      });
  code.loop(endStep - min(endStep - firstStep, length), endStep, [&](Expr step) {
    ring.at(cursor.get())
        .store(loadInput(space, op, op.getInputs().front(), space.row(step, sample), input));
    cursor.set((cursor.get() + 1) % length);
  });
  ring.cursor().store(cursor.get());
}

} // namespace snncc::gpu
