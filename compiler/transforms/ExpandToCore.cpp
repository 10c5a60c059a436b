#include "compiler/transforms/Passes.h"
#include "compiler/transforms/expand/Core.h"
#include "compiler/transforms/utils/OnlyScan.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_EXPANDTOCORE
#include "compiler/transforms/Passes.h.inc"

namespace {

LogicalResult expand(Operation *op, const Expansions &expansions) {
  const Expansions::Rule rule = expansions.ruleFor(op);
  if (!rule)
    return op->emitOpError(
        "cannot be expanded here; run snn-expand-neurons and snn-expose-state on "
        "a source model first");
  for (const Value operand : op->getOperands())
    if (isa<RankedTensorType>(operand.getType()) && failed(expectValue(operand)))
      return failure();
  Core core(op);
  const Value result = rule(op, core);
  if (!result)
    return failure();
  op->getResult(0).replaceAllUsesWith(result);
  op->erase();
  return success();
}

struct ExpandToCore : impl::ExpandToCoreBase<ExpandToCore> {
  void runOnOperation() override {
    snn::ScanOp scan = expectOnlyScan(getOperation());
    if (!scan)
      return signalPassFailure();
    Expansions expansions;
    addElementwiseExpansions(expansions);
    addProductExpansions(expansions);
    addReductionExpansions(expansions);
    addViewExpansions(expansions);
    for (Operation &op : llvm::make_early_inc_range(scan.getBody()->without_terminator()))
      if (failed(expand(&op, expansions)))
        return signalPassFailure();

    // A reshape may be unused now, since `Core::flat` reads through it.
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*scan.getBody())))
      if (isa<snn::ViewOp>(op) && op.use_empty())
        op.erase();
    eraseUnusedParameters(getOperation());
  }
};

} // namespace
} // namespace snncc
