#include "compiler/transforms/IntWeights.h"
#include "compiler/transforms/Parameters.h"
#include "compiler/transforms/Passes.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_CHOOSEFORMATS
#include "compiler/transforms/Passes.h.inc"

namespace {

using namespace snn;

FailureOr<std::vector<float>> finiteValues(LinearOp linear, Value tensor) {
  FailureOr<std::vector<float>> values = parameterValues(tensor);
  if (failed(values))
    return failure();
  const auto bad = llvm::find_if_not(*values, [](float value) { return std::isfinite(value); });
  if (bad != values->end())
    return linear.emitOpError("needs finite weights, but element ")
           << bad - values->begin() << " of '" << tensor.getDefiningOp<ParamOp>().getName()
           << "' is not";
  return values;
}

void replaceWithIntLinear(LinearOp linear, const IntWeights &weights) {
  auto source = linear.getWeights().getDefiningOp<ParamOp>();
  ImplicitLocOpBuilder builder(source.getLoc(), source);
  const auto createParam = [&](StringRef suffix, ArrayRef<int64_t> shape, Type element,
                               auto values) -> Value {
    return builder.create<ParamOp>(
        source.getName() + suffix,
        DenseElementsAttr::get(RankedTensorType::get(shape, element), values));
  };
  const Value matrix = createParam("", source.getType().getShape(), builder.getI32Type(),
                                   ArrayRef(weights.matrix.elements));
  const Value scale = createParam(".scale", {weights.matrix.neurons}, builder.getF32Type(),
                                  ArrayRef(weights.scales));

  // Whether there is a check depends on shapes alone, so that retrained weights fit the same code.
  const int64_t bound = *linear.getInputBound();
  Value headroom;
  if (!IntLinearOp::alwaysFitsInt32(source.getType().getDimSize(0), bound, weights.limbs))
    headroom =
        createParam(".headroom", {1}, builder.getI32Type(), headroomOf(weights.matrix, bound));

  linear->replaceAllUsesWith(OpBuilder(linear).create<IntLinearOp>(
      linear.getLoc(), linear.getType(), linear.getNameAttr(), linear.getInput(), matrix, scale,
      linear.getBias(), headroom, weights.limbs, bound, weights.isHalf, linear.getWindowAttr(),
      /*mma=*/nullptr));
  linear.erase();
}

std::string formatOf(const IntWeights &weights) {
  if (weights.isHalf)
    return "f16 weights";
  return llvm::formatv("{0}-bit integer weights", 8 * weights.limbs);
}

LogicalResult chooseFormat(LinearOp linear, Precision precision, bool isWide) {
  FailureOr<std::vector<float>> weights = finiteValues(linear, linear.getWeights());
  if (failed(weights) || (linear.getBias() && failed(finiteValues(linear, linear.getBias()))))
    return failure();
  if (linear.getInput().getType().isReal()) {
    emitRemark(linear.getLoc(), nameOfProduct(linear))
        << ": f32 weights, as its input is real; no rounding error";
    return success();
  }
  if (!linear.getInputBound())
    return linear.emitOpError("has no bound; run snn-infer-bounds first");

  const Matrix<float> exact{std::move(*weights), linear.getWeights().getType().getDimSize(1)};
  const IntWeights rounded = roundWeights(exact, precision, isWide);
  const RoundingError error = measureError(exact, rounded);
  emitRemark(linear.getLoc(), nameOfProduct(linear)) << llvm::formatv(
      ": {0}; rounding error {1:e1} of the weights' RMS, and at most {2:e1} in one weight",
      formatOf(rounded), error.relative, error.largest);
  replaceWithIntLinear(linear, rounded);
  return success();
}

/// Those to which `limbs` gives four.
DenseSet<Operation *> wideProducts(ModelOp model, ArrayRef<int64_t> limbs) {
  DenseMap<Value, SmallVector<LinearOp>> byWeights;
  model.walk([&](LinearOp linear) {
    if (!linear.getInput().getType().isReal())
      byWeights[linear.getWeights()].push_back(linear);
  });
  SmallVector<LinearOp> products;
  for (ParamOp param : model.getOps<ParamOp>())
    llvm::append_range(products, byWeights.lookup(param.getResult()));
  DenseSet<Operation *> wide;
  for (const auto [product, count] : llvm::zip(products, limbs))
    if (count == 4)
      wide.insert(product);
  return wide;
}

struct ChooseFormats : impl::ChooseFormatsBase<ChooseFormats> {
  using ChooseFormatsBase::ChooseFormatsBase;

  void runOnOperation() override {
    const DenseSet<Operation *> wide = wideProducts(getOperation(), limbs);
    getOperation().walk([&](LinearOp linear) {
      if (failed(chooseFormat(linear, precision, wide.contains(linear))))
        signalPassFailure();
    });
    eraseUnusedParameters(getOperation());
  }
};

} // namespace
} // namespace snncc
