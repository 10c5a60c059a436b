#include "compiler/codegen/Passes.h"
#include "dialect/core/Products.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_ISOLATEPRODUCTS
#include "compiler/codegen/Passes.h.inc"

namespace {

struct IsolateProducts : impl::IsolateProductsBase<IsolateProducts> {
  void runOnOperation() override {
    getOperation().walk([](snn::LayerOp layer) {
      if (layer.getOnlyProduct())
        return;
      for (Operation &op : llvm::make_early_inc_range(*layer.getBody())) {
        if (!isa<snn::ProductOp>(op))
          continue;
        auto own = OpBuilder(layer).create<snn::LayerOp>(op.getLoc(), op.getResult(0));
        op.getResult(0).replaceAllUsesExcept(own, own.getBody()->getTerminator());
        op.moveBefore(own.getBody()->getTerminator());
      }
    });
  }
};

} // namespace
} // namespace snncc
