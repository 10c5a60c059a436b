#include "compiler/transforms/OnlyScan.h"
#include "compiler/transforms/Passes.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_INFERBOUNDS
#include "compiler/transforms/Passes.h.inc"

namespace {

using namespace snn;

/// The largest value of each frame of spikes or counts. Only sums make counts larger than
/// their type says, and carries pass those on.
class Bounds {
public:
  explicit Bounds(ScanOp scan) : scan(scan) {}

  /// Raises the bounds from zero until they hold for every step.
  LogicalResult solve() {
    for (bool rose = true; rose;) {
      rose = false;
      for (Operation &op : *scan.getBody()) {
        if (!addsCounts(&op))
          continue;
        const int64_t bound = ofSum(&op);
        if (bound > kLargestCountSum)
          return emitError(op.getLoc(), "this sum can give counts above ")
                     .append(kLargestCountSum)
                     .attachNote()
                 << "sum reals instead; to accumulate over time, use an integrator such as snn.i";
        rose |= std::exchange(derived[op.getResult(0)], bound) != bound;
      }
      for (const Value carried : scan.getCarriedFrames()) {
        const int64_t bound = of(scan.getCarrySource(carried));
        rose |= std::exchange(derived[carried], bound) != bound;
      }
    }
    return success();
  }

  int64_t of(Value frame) {
    if (addsCounts(frame.getDefiningOp()) || scan.getCarrySource(frame))
      return derived.lookup(frame);
    return frameTypeOf(frame).getKind() == ValueKind::Spikes ? 1 : kLargestCount;
  }

private:
  static bool addsCounts(Operation *op) {
    return isa_and_present<AddOp, GatherOp>(op) && !frameTypeOf(op->getResult(0)).isReal();
  }

  int64_t ofSum(Operation *op) {
    int64_t bound = 0;
    if (auto gather = dyn_cast<GatherOp>(op)) {
      for (const Value input : gather.getInputs())
        bound = std::max(bound, gather.getTaps() * of(input));
      return bound;
    }
    for (const Value term : op->getOperands())
      bound += of(term);
    return bound;
  }

  ScanOp scan;
  DenseMap<Value, int64_t> derived;
};

struct InferBounds : impl::InferBoundsBase<InferBounds> {
  void runOnOperation() override {
    ScanOp scan = expectOnlyScan(getOperation());
    Bounds bounds(scan);
    if (!scan || failed(bounds.solve()))
      return signalPassFailure();
    for (LinearOp linear : scan.getOps<LinearOp>())
      if (!linear.getInput().getType().isReal())
        linear.setInputBound(std::max<int64_t>(1, bounds.of(linear.getInput())));
  }
};

} // namespace
} // namespace snncc
