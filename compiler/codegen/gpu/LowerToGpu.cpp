#include "compiler/codegen/Passes.h"
#include "compiler/codegen/common/Model.h"
#include "compiler/codegen/gpu/Intrinsics.h"
#include "compiler/codegen/gpu/Schedules.h"
#include "compiler/codegen/gpu/Target.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_LOWERTOGPU
#include "compiler/codegen/Passes.h.inc"

namespace {

void lower(snn::ModelOp model) {
  auto module = model->getParentOfType<ModuleOp>();
  snn::ScanOp scan = model.getOnlyScan();
  const gpu::Storage storage(scan);
  Code code(model.getLoc(), model.getContext());

  defineFunction(code, module, kPrepareName, {code.pointer(), code.pointer()},
                 [&](ArrayRef<Expr> arguments) {
                   gpu::emitPrepare(model, storage, arguments[0], arguments[1]);
                   return Expr();
                 });
  Operation *kernels = gpu::createKernelModule(code, module);
  if (scan.getFusion())
    gpu::emitFusedKernel(code, kernels, scan, storage);
  else
    gpu::emitGeneralKernels(code, kernels, scan, storage);

  KernelSizes{storage.prepared.bytes(), storage.state.bytes(),
              scan.getFusion() ? 0 : storage.bytesPerRow(), /*blockSteps=*/0,
              stateOffsets(model, [&](snn::CellOp cell) { return storage.variables(cell); })}
      .attachTo(module);
  model.erase();
}

struct LowerToGpu : impl::LowerToGpuBase<LowerToGpu> {
  void runOnOperation() override {
    for (const snn::ModelOp model :
         llvm::make_early_inc_range(getOperation().getOps<snn::ModelOp>())) {
      if (failed(gpu::expectIsolatedProducts(model)))
        return signalPassFailure();
      lower(model);
    }
  }
};

} // namespace
} // namespace snncc
