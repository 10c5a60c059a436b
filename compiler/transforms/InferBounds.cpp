#include "compiler/transforms/Passes.h"
#include "compiler/transforms/utils/OnlyScan.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_INFERBOUNDS
#include "compiler/transforms/Passes.h.inc"

namespace {

using namespace snn;

bool holdsCounts(Value frame) { return frameTypeOf(frame).getKind() == ValueKind::Counts; }

/// Returns whether the type changed.
bool setBound(Value frame, int64_t bound) {
  if (!holdsCounts(frame) || frameTypeOf(frame).getBound() == bound)
    return false;
  frame.setType(frameTypeOf(frame).withBound(bound));
  return true;
}

/// Carries feed sums back, so the bounds rise from one until they hold for every step.
LogicalResult inferBounds(ScanOp scan) {
  for (const Value input : scan.getInputFrames())
    setBound(input, kLargestCount);
  for (const Value carried : scan.getCarriedFrames())
    setBound(carried, 1);
  for (bool rose = true; rose;) {
    for (CoreOpInterface op : scan.getOps<CoreOpInterface>()) {
      if (!holdsCounts(op->getResult(0)))
        continue;
      const int64_t bound = op.deriveBound();
      if (bound > kLargestCountSum)
        return emitError(op.getLoc(), "this sum can give counts above ")
                   .append(kLargestCountSum)
                   .attachNote()
               << "snn.sum and snn.matmul can give f32 instead. Otherwise sum reals; to accumulate "
                  "over time, use an integrator such as snn.i";
      setBound(op->getResult(0), bound);
    }
    rose = false;
    for (const Value carried : scan.getCarriedFrames())
      rose |= setBound(carried, frameTypeOf(scan.getCarrySource(carried)).getBound());
  }
  return success();
}

struct InferBounds : impl::InferBoundsBase<InferBounds> {
  void runOnOperation() override {
    const ScanOp scan = expectOnlyScan(getOperation());
    if (!scan || failed(inferBounds(scan)))
      signalPassFailure();
  }
};

} // namespace
} // namespace snncc
