#include "compiler/transforms/Passes.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_CHECKSOURCE
#include "compiler/transforms/Passes.h.inc"

namespace {

bool isMadeByCompiler(Operation *op) {
  auto scan = dyn_cast<snn::ScanOp>(op);
  return isa<snn::GatherOp, snn::IntLinearOp, snn::LayerOp, snn::LoopOp>(op) || snn::windowOf(op) ||
         op->hasAttr(snn::kCopyOfName) || (scan && scan.getProbes());
}

struct CheckSource : impl::CheckSourceBase<CheckSource> {
  void runOnOperation() override {
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!isMadeByCompiler(op))
        return WalkResult::advance();
      op->emitOpError("is made by the compiler, and cannot stand in a source model");
      signalPassFailure();
      return WalkResult::skip();
    });
    markAllAnalysesPreserved();
  }
};

} // namespace
} // namespace snncc
