#include "compiler/transforms/Passes.h"
#include "compiler/transforms/utils/Parameters.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_FOLDPARAMETERS
#include "compiler/transforms/Passes.h.inc"

namespace {

using namespace snn;
using Elements = std::vector<float>;

Elements transposed(const Elements &matrix, int64_t rows, int64_t columns) {
  Elements result(matrix.size());
  for (int64_t row = 0; row < rows; ++row)
    for (int64_t column = 0; column < columns; ++column)
      result[column * rows + row] = matrix[row * columns + column];
  return result;
}

/// The upstream folders are no use here: they leave `exp` to the host's single-precision library,
/// whose last bit varies, and treat NaN and -0 in `maximumf` otherwise than cells do.
Elements evaluate(Operation *op, ArrayRef<Elements> operands) {
  if (DenseElementsAttr constant; matchPattern(op, m_Constant(&constant)))
    return {constant.value_begin<float>(), constant.value_end<float>()};
  const auto unary = [&](auto function) {
    Elements result(operands[0].size());
    llvm::transform(operands[0], result.begin(), function);
    return result;
  };
  const auto binary = [&](auto function) {
    Elements result(operands[0].size());
    std::ranges::transform(operands[0], operands[1], result.begin(), function);
    return result;
  };
  return llvm::TypeSwitch<Operation *, Elements>(op)
      .Case([&](TransposeOp transpose) {
        const RankedTensorType type = transpose.getInput().getType();
        return transposed(operands[0], type.getDimSize(0), type.getDimSize(1));
      })
      .Case([&](ClipOp clip) {
        const float low = clip.getLow().convertToFloat();
        const float high = clip.getHigh().convertToFloat();
        return unary([=](float x) { return std::clamp(x, low, high); });
      })
      .Case([&](arith::AddFOp) { return binary(std::plus<float>()); })
      .Case([&](arith::SubFOp) { return binary(std::minus<float>()); })
      .Case([&](arith::MulFOp) { return binary(std::multiplies<float>()); })
      .Case([&](arith::DivFOp) { return binary(std::divides<float>()); })
      .Case(
          [&](arith::MinimumFOp) { return binary([](float a, float b) { return a < b ? a : b; }); })
      .Case(
          [&](arith::MaximumFOp) { return binary([](float a, float b) { return a > b ? a : b; }); })
      .Case([&](arith::NegFOp) { return unary(std::negate<float>()); })
      .Case([&](math::AbsFOp) { return unary([](float x) { return std::abs(x); }); })
      .Case([&](math::SqrtOp) { return unary([](float x) { return std::sqrt(x); }); })
      .Case([&](math::ExpOp) { return unary([](double x) { return std::exp(x); }); })
      .Case([&](math::LogOp) { return unary([](double x) { return std::log(x); }); })
      .Case([&](math::TanhOp) { return unary([](double x) { return std::tanh(x); }); });
}

/// A result is named after the first trained parameter that went into it.
StringRef nameOfResult(Operation *op) {
  static constexpr StringRef kConstant = "constant";
  for (const Value operand : op->getOperands())
    if (const StringRef name = operand.getDefiningOp<ParamOp>().getName(); name != kConstant)
      return name;
  return kConstant;
}

/// Replaces `op`, whose operands are all parameters, with a parameter.
LogicalResult fold(Operation *op) {
  SmallVector<Elements> operands;
  for (const Value operand : op->getOperands()) {
    FailureOr<Elements> values = parameterValues(operand);
    if (failed(values))
      return failure();
    operands.push_back(std::move(*values));
  }
  const Elements result = evaluate(op, operands);
  if (const auto nan = llvm::find_if(result, [](float x) { return std::isnan(x); });
      nan != result.end())
    return op->emitOpError("gives NaN at element ")
           << nan - result.begin() << " of '" << nameOfResult(op) << "'";

  const auto type = cast<RankedTensorType>(op->getResult(0).getType());
  op->replaceAllUsesWith(OpBuilder(op).create<ParamOp>(
      op->getLoc(), nameOfResult(op), DenseElementsAttr::get(type, ArrayRef(result))));
  op->erase();
  return success();
}

struct FoldParameters : impl::FoldParametersBase<FoldParameters> {
  void runOnOperation() override {
    for (Operation &op : llvm::make_early_inc_range(*getOperation().getBody()))
      if (isParameterArithmetic(&op) && failed(fold(&op)))
        return signalPassFailure();
    eraseUnusedParameters(getOperation());
  }
};

} // namespace
} // namespace snncc
