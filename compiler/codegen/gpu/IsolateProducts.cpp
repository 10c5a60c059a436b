#include "compiler/codegen/Passes.h"
#include "compiler/codegen/common/Model.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_ISOLATEPRODUCTS
#include "compiler/codegen/Passes.h.inc"

namespace {

struct IsolateProducts : impl::IsolateProductsBase<IsolateProducts> {
  void runOnOperation() override {
    getOperation().walk([](snn::LayerOp layer) {
      for (const snn::ProductOp product : llvm::to_vector(layer.getOps<snn::ProductOp>()))
        isolate(product);
    });
  }
};

} // namespace
} // namespace snncc
