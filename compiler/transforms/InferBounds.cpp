#include "compiler/transforms/OnlyScan.h"
#include "compiler/transforms/Passes.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_INFERBOUNDS
#include "compiler/transforms/Passes.h.inc"

namespace {

using namespace snn;

/// The largest value of each frame of spikes or counts. Only additions make counts larger than
/// their type says, and carries pass those on.
class Bounds {
public:
  explicit Bounds(ScanOp scan) : scan(scan) {}

  /// Raises the bounds from zero until they hold for every step.
  LogicalResult solve() {
    for (bool rose = true; rose;) {
      rose = false;
      for (AddOp add : scan.getOps<AddOp>()) {
        if (add.getType().isReal())
          continue;
        int64_t bound = 0;
        for (const Value term : add.getTerms())
          bound += of(term);
        if (bound > kLargestCountSum)
          return add.emitOpError("can give counts above ").append(kLargestCountSum).attachNote()
                 << "to accumulate over time, use an integrator such as snn.i";
        rose |= std::exchange(derived[add], bound) != bound;
      }
      for (const Value carried : scan.getCarriedFrames()) {
        const int64_t bound = of(scan.getCarrySource(carried));
        rose |= std::exchange(derived[carried], bound) != bound;
      }
    }
    return success();
  }

  int64_t of(Value frame) {
    if (frame.getDefiningOp<AddOp>() || scan.getCarrySource(frame))
      return derived.lookup(frame);
    return frameTypeOf(frame).getKind() == ValueKind::Spikes ? 1 : kLargestCount;
  }

private:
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
