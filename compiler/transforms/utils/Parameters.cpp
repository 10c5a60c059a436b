#include "compiler/transforms/utils/Parameters.h"

#include "dialect/Shapes.h"

using namespace mlir;

namespace snncc {

LogicalResult expectValue(Value tensor) {
  auto param = tensor.getDefiningOp<snn::ParamOp>();
  if (!param || !param.getValue())
    return emitError(tensor.getLoc(), "this parameter has no value");
  return success();
}

FailureOr<std::vector<float>> parameterValues(Value tensor) {
  if (failed(expectValue(tensor)))
    return failure();
  auto param = tensor.getDefiningOp<snn::ParamOp>();
  const auto values = cast<DenseElementsAttr>(*param.getValue()).getValues<float>();
  return std::vector<float>(values.begin(), values.end());
}

std::vector<float> broadcastValues(Value tensor, ArrayRef<int64_t> shape) {
  const std::vector<float> values = *parameterValues(tensor);
  const ArrayRef<int64_t> own = cast<RankedTensorType>(tensor.getType()).getShape();
  const snn::Shape from = snn::rowMajorStrides(own);
  const snn::Shape to = snn::rowMajorStrides(shape.take_back(own.size()));
  std::vector<float> repeated(ShapedType::getNumElements(shape));
  for (const auto [index, value] : llvm::enumerate(repeated)) {
    int64_t source = 0;
    for (const auto [extent, ownStride, stride] : llvm::zip_equal(own, from, to))
      source += static_cast<int64_t>(index) / stride % extent * ownStride;
    value = values[source];
  }
  return repeated;
}

Value createArray(Operation *user, const Twine &role, const Twine &name, RankedTensorType type,
                  ElementsAttr values) {
  OpBuilder builder(user->getParentOfType<snn::ScanOp>());
  return builder.create<snn::ParamOp>(
      user->getLoc(), type, builder.getStringAttr(name), values,
      builder.getStringAttr(Twine(snn::placeOf(user)) + "." + role));
}

void eraseUnusedParameters(snn::ModelOp model) {
  for (snn::ParamOp param : llvm::make_early_inc_range(model.getOps<snn::ParamOp>()))
    if (param->use_empty())
      param.erase();
}

} // namespace snncc
