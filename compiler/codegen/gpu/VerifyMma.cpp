#include "compiler/codegen/Passes.h"
#include "compiler/codegen/gpu/Target.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_VERIFYMMA
#include "compiler/codegen/Passes.h.inc"

namespace {

/// Any weights can be split into bytes, but an f16 mma needs weights that were rounded to f16.
bool fitsWeights(const Mma &mma, snn::IntProductOp product) {
  return mma.weights != "f16" || product.getHalf();
}

LogicalResult refuse(snn::IntProductOp product, const GpuTarget &target, const Twine &cause) {
  SmallVector<std::string> choices;
  for (const Mma *mma : target.legalMmas())
    if (fitsWeights(*mma, product))
      choices.push_back(mma->name());
  if (target.hasDp4a)
    choices.emplace_back("dp4a");
  choices.emplace_back("plain integer code");
  return emitError(product.getLoc()) << cause << "; the legal choices on " << target.sm.name()
                                     << " are " << llvm::join(choices, ", ");
}

LogicalResult verify(snn::IntProductOp product, const GpuTarget &target) {
  if (product.getDp4a() && !target.hasDp4a)
    return refuse(product, target, "the target has no dp4a");
  const snn::MmaAttr chosen = product.getMmaAttr();
  if (!chosen)
    return success();
  const Mma *mma = gpu::findMma(target, chosen);
  if (!mma)
    return refuse(product, target,
                  "the target has no mma " + chosen.getShape() + " for " + chosen.getWeights() +
                      " weights and " + chosen.getInputs() + " inputs");
  if (!fitsWeights(*mma, product))
    return refuse(product, target, "these weights are not rounded to f16");
  return success();
}

struct VerifyMma : impl::VerifyMmaBase<VerifyMma> {
  using VerifyMmaBase::VerifyMmaBase;

  void runOnOperation() override {
    const GpuTarget *target = gpu::expectTarget(getOperation(), gpu);
    if (!target)
      return signalPassFailure();
    getOperation().walk([&](snn::IntProductOp product) {
      if (failed(verify(product, *target)))
        signalPassFailure();
    });
    markAllAnalysesPreserved();
  }
};

} // namespace
} // namespace snncc
