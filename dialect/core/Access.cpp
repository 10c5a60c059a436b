#include "dialect/core/Access.h"

#include "dialect/Shapes.h"

using namespace mlir;

namespace snncc::snn {
namespace {

bool addTerms(LinearForm &form, AffineExpr expression, int64_t factor) {
  if (const auto constant = dyn_cast<AffineConstantExpr>(expression)) {
    form.offset += factor * constant.getValue();
    return true;
  }
  if (const auto loop = dyn_cast<AffineDimExpr>(expression)) {
    if (loop.getPosition() >= form.factors.size())
      return false;
    form.factors[loop.getPosition()] += factor;
    return true;
  }
  const auto binary = dyn_cast<AffineBinaryOpExpr>(expression);
  if (expression.getKind() == AffineExprKind::Add)
    return addTerms(form, binary.getLHS(), factor) && addTerms(form, binary.getRHS(), factor);
  if (expression.getKind() != AffineExprKind::Mul)
    return false;
  const auto scale = dyn_cast<AffineConstantExpr>(binary.getRHS());
  return scale && addTerms(form, binary.getLHS(), factor * scale.getValue());
}

/// Joins the neighbouring axes that lie in row-major order. Their indices are left at zero.
SmallVector<Access::Axis, 3> runsOf(ArrayRef<int64_t> shape, ArrayRef<int64_t> strides,
                                    size_t loops) {
  SmallVector<Access::Axis, 3> runs = {{{0, Shape(loops)}, 1, 0}};
  for (const auto [extent, stride] : llvm::zip_equal(shape, strides)) {
    if (extent == 1)
      continue;
    if (runs.back().extent > 1 && runs.back().stride != extent * stride)
      runs.push_back({{0, Shape(loops)}, 1, 0});
    runs.back().extent *= extent;
    runs.back().stride = stride;
  }
  return runs;
}

/// Writes a row-major count as an index in each run, like a number in its digits. That is linear
/// only if no digit ever carries into the next.
bool splitIntoRuns(LinearForm count, Access &access) {
  int64_t unit = 1;
  for (const Access::Axis &run : access.axes)
    unit *= run.extent;
  for (Access::Axis &run : access.axes) {
    unit /= run.extent;
    run.index.offset = count.offset / unit;
    count.offset %= unit;
    for (const auto [digit, rest] : llvm::zip_equal(run.index.factors, count.factors)) {
      digit = rest / unit;
      rest %= unit;
    }
  }
  return access.axes.size() == 1 || llvm::all_of(access.axes, [&](const Access::Axis &run) {
           return run.index.staysWithin(run.extent, access.loops);
         });
}

} // namespace

std::optional<LinearForm> LinearForm::of(AffineExpr expression, size_t loops) {
  LinearForm form{0, Shape(loops)};
  return addTerms(form, expression, 1) ? std::optional(form) : std::nullopt;
}

bool LinearForm::staysWithin(int64_t extent, ArrayRef<int64_t> loops) const {
  int64_t least = offset;
  int64_t most = offset;
  for (const auto [factor, turns] : llvm::zip_equal(factors, loops))
    (factor < 0 ? least : most) += factor * (turns - 1);
  return least >= 0 && most < extent;
}

std::optional<Access> Access::of(AffineMap map, ArrayRef<int64_t> loops, ArrayRef<int64_t> shape,
                                 ArrayRef<int64_t> strides) {
  SmallVector<LinearForm> indices;
  for (const AffineExpr expression : map.getResults()) {
    std::optional<LinearForm> index = LinearForm::of(expression, loops.size());
    if (!index)
      return std::nullopt;
    // A loop of one iteration always has index zero.
    for (const auto [factor, turns] : llvm::zip_equal(index->factors, loops))
      factor = turns == 1 ? 0 : factor;
    indices.push_back(*index);
  }

  Access access{Shape(loops), {}};
  if (indices.size() == 1) {
    access.axes = runsOf(shape, strides, loops.size());
    return splitIntoRuns(indices.front(), access) ? std::optional(access) : std::nullopt;
  }
  for (const auto [index, extent, stride] : llvm::zip_equal(indices, shape, strides))
    access.axes.push_back({index, extent, stride});
  return access;
}

LinearForm Access::position() const {
  LinearForm sum{0, Shape(loops.size())};
  for (const Axis &axis : axes) {
    sum.offset += axis.stride * axis.index.offset;
    for (const auto [total, factor] : llvm::zip_equal(sum.factors, axis.index.factors))
      total += axis.stride * factor;
  }
  return sum;
}

bool Access::keepsPositions(ArrayRef<int64_t> resultStrides) const {
  int64_t size = 1;
  for (const Axis &axis : axes) {
    if (!axis.index.staysWithin(axis.extent, loops))
      return false;
    size *= axis.extent;
  }
  return size == ShapedType::getNumElements(loops) && ArrayRef(position().factors) == resultStrides;
}

} // namespace snncc::snn
