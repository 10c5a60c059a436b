// Sums and maxima along axes, and the normalisations.
#include "dialect/Ops.h"
#include "dialect/Shapes.h"

using namespace mlir;

namespace snncc::snn {
namespace {

template <typename Reduction> LogicalResult verifyAlongAxes(Reduction op, ValueKind kind) {
  const ArrayRef<int64_t> shape = op.getInput().getType().getShape();
  if (op.getAxes().empty())
    return op.emitOpError("needs an axis");
  if (failed(verifyAxes(op, op.getAxes(), shape)))
    return failure();
  const Shape axes = sortedAxes(op.getAxes(), std::ssize(shape));
  Shape kept;
  Shape dropped;
  for (const auto [axis, extent] : llvm::enumerate(shape)) {
    const bool isReduced = llvm::is_contained(axes, static_cast<int64_t>(axis));
    kept.push_back(isReduced ? 1 : extent);
    if (!isReduced)
      dropped.push_back(extent);
  }
  const bool keepsAxes = op.getType().getShape().size() == shape.size();
  return verifyResult(op, keepsAxes ? kept : dropped.empty() ? Shape{1} : dropped, kind);
}

LogicalResult verifyEpsilon(Operation *op, const APFloat &epsilon) {
  if (!epsilon.isFinite() || epsilon.isNegative())
    return op->emitOpError("needs a finite epsilon of zero or more");
  return success();
}

} // namespace

LogicalResult SumOp::verify() {
  const bool isReal = getInput().getType().isReal() || getType().isReal();
  return verifyAlongAxes(*this, isReal ? ValueKind::Real : ValueKind::Counts);
}

LogicalResult MeanOp::verify() { return verifyAlongAxes(*this, ValueKind::Real); }

LogicalResult MaxOp::verify() { return verifyAlongAxes(*this, getInput().getType().getKind()); }

LogicalResult SoftmaxOp::verify() {
  return verifyResult(*this, getInput().getType().getShape(), ValueKind::Real);
}

int64_t BatchNormOp::getChannelAxis() {
  return getAxis() ? axisFromFront(getAxisAttr().getInt(), std::ssize(getType().getShape())) : 0;
}

LogicalResult BatchNormOp::verify() {
  const ArrayRef<int64_t> shape = getInput().getType().getShape();
  if (failed(verifyResult(*this, shape, ValueKind::Real)) ||
      (getAxis() && failed(verifyAxes(*this, getAxisAttr().getInt(), shape))))
    return failure();
  for (const Value param : getOperands().drop_front())
    if (failed(verifyParameter(*this, "parameters", param, shape[getChannelAxis()])))
      return failure();
  return verifyEpsilon(*this, getEpsilon());
}

LogicalResult LayerNormOp::verify() {
  const ArrayRef<int64_t> shape = getInput().getType().getShape();
  return failure(failed(verifyResult(*this, shape, ValueKind::Real)) ||
                 failed(verifyParameter(*this, "a scale", getScale(), shape.back())) ||
                 failed(verifyParameter(*this, "a shift", getShift(), shape.back())) ||
                 failed(verifyEpsilon(*this, getEpsilon())));
}

} // namespace snncc::snn
