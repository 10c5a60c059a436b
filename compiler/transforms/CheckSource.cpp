#include "compiler/transforms/Passes.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_CHECKSOURCE
#include "compiler/transforms/Passes.h.inc"

namespace {

struct CheckSource : impl::CheckSourceBase<CheckSource> {
  void runOnOperation() override {
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!snn::isMadeByCompiler(op))
        return WalkResult::advance();
      op->emitOpError("is made by the compiler, or has a type with a bound or an order, and so "
                      "cannot stand in a source model");
      signalPassFailure();
      return WalkResult::skip();
    });
    markAllAnalysesPreserved();
  }
};

} // namespace
} // namespace snncc
