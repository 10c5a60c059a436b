#include "compiler/reference/Needed.h"

using namespace mlir;

namespace snncc::reference {
namespace {

/// Returns the values that `value` depends on. A scan's results and arguments are traced one by
/// one.
SmallVector<Value> sourcesOf(Value value) {
  if (auto result = dyn_cast<OpResult>(value)) {
    if (auto scan = dyn_cast<snn::ScanOp>(result.getOwner()))
      return {scan.getYield().getOutputs()[result.getResultNumber()]};
    return result.getOwner()->getOperands();
  }
  auto scan = dyn_cast<snn::ScanOp>(value.getParentBlock()->getParentOp());
  if (!scan)
    return {};
  const Value carried = scan.getCarrySource(value);
  return {carried ? carried : scan.getInputs()[cast<BlockArgument>(value).getArgNumber()]};
}

} // namespace

DenseSet<Operation *> neededOps(snn::ModelOp model) {
  DenseSet<Operation *> ops;
  SetVector<Value> values;
  values.insert(model.getBody()->getTerminator()->getOperand(0));
  for (size_t next = 0; next < values.size(); ++next) {
    if (Operation *op = values[next].getDefiningOp())
      ops.insert(op);
    values.insert_range(sourcesOf(values[next]));
  }
  return ops;
}

} // namespace snncc::reference
