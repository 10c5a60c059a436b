#include "compiler/code/Floats.h"
#include "compiler/transforms/Passes.h"
#include "dialect/Module.h"
#include "dialect/Shapes.h"
#include "dialect/training/Training.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_TRACEPARAMETERS
#include "compiler/transforms/Passes.h.inc"

namespace {

using namespace snn;

/// An importer marks with this the parameters that its framework does not train.
constexpr StringRef kFixedName = "snn.fixed";

ArrayRef<int64_t> shapeOf(Value tensor) { return cast<ShapedType>(tensor.getType()).getShape(); }

DenseElementsAttr storedValuesOf(ParamOp param) {
  auto values = cast<DenseElementsAttr>(param.getValueAttr());
  const Type real = Float32Type::get(param.getContext());
  if (values.getElementType() != real)
    values = values.mapValues(real, [](const APInt &whole) {
      return APFloat(static_cast<float>(whole.getSExtValue())).bitcastToAPInt();
    });
  const auto stored = param->getAttrOfType<DenseI64ArrayAttr>(kStoredShapeName);
  return stored ? values.resizeSplat(RankedTensorType::get(stored.asArrayRef(), real)) : values;
}

/// Copies a source model's arithmetic on parameters, and adds what its ops derive from them.
class Tracer {
public:
  explicit Tracer(ModelOp model) : code(model.getLoc(), model) {
    code.createBlock(&code.create<ParametersOp>().getRegion());
  }

  void copy(Operation &op) {
    code.setLoc(op.getLoc());
    Value result;
    if (auto param = dyn_cast<ParamOp>(op)) {
      result = resized(sourceOf(param), param.getType().getShape());
    } else if (auto clip = dyn_cast<ClipOp>(op)) {
      const Expr x = traced(clip.getInput());
      const Expr raised =
          code.make<arith::MaximumFOp>(floatLike(x, clip.getLow().convertToDouble()), x);
      result = code.make<arith::MinimumFOp>(floatLike(x, clip.getHigh().convertToDouble()), raised);
    } else if (DenseElementsAttr constant; matchPattern(&op, m_Constant(&constant))) {
      result = code.create<arith::ConstantOp>(constant);
    } else {
      result = code.clone(op, tensors)->getResult(0);
    }
    tensors.map(op.getResult(0), result);
  }

  /// The keys are those that snn-key-parameters and the expansions will give.
  void giveArrays(Operation &op, int64_t place) {
    code.setLoc(op.getLoc());
    const auto give = [&](const Twine &role, Value tensor) {
      code.create<ArrayOp>(tensor.getType(), (Twine(place) + "." + role).str(), tensor);
    };
    for (OpOperand &operand : op.getOpOperands())
      if (isa<RankedTensorType>(operand.get().getType()))
        give(Twine(operand.getOperandNumber()), traced(operand.get()));
    if (auto neuron = dyn_cast<NeuronOpInterface>(op))
      if (const Expr leak = leakOf(neuron))
        give("leak", leak);
    if (auto norm = dyn_cast<BatchNormOp>(op)) {
      const Expr variance = traced(norm.getVariance());
      const Expr scale = norm.getScale() ? traced(norm.getScale()) : variance.like(1);
      const Expr shift = norm.getShift() ? traced(norm.getShift()) : variance.like(0);
      const Expr factor =
          scale / code.make<math::SqrtOp>(variance + norm.getEpsilon().convertToDouble());
      give("factor", factor);
      give("offset", shift - traced(norm.getMean()) * factor);
    }
  }

  void assignRoles(Operation &op) {
    llvm::TypeSwitch<Operation *>(&op)
        .Case<LinearOp, DelayedLinearOp, ConvOp>([&](auto product) {
          const ArrayRef<int64_t> shape = shapeOf(product.getWeights());
          assign(product.getWeights(), Role::Weights,
                 shape.size() == 2 ? shape.front()
                                   : ShapedType::getNumElements(shape.drop_front()));
          assign(product.getBias(), Role::Bias);
        })
        .Case([&](BatchNormOp norm) {
          assign(norm.getMean(), Role::Fixed);
          assign(norm.getVariance(), Role::Fixed);
        });
    llvm::TypeSwitch<Operation *>(&op).Case<DelayOp, DelayedLinearOp>(
        [&](auto delay) { assign(delay.getSteps(), Role::Fixed); });
  }

private:
  Expr traced(Value tensor) { return {code, tensors.lookup(tensor)}; }

  Expr resized(Value tensor, ArrayRef<int64_t> shape) {
    if (shapeOf(tensor) == shape)
      return {code, tensor};
    return code.make<ResizeOp>(RankedTensorType::get(shape, code.f32()), tensor);
  }

  /// Parameters of one name are one source, as tied weights are.
  Value sourceOf(ParamOp param) {
    SourceOp &source = sources[param.getName()];
    if (!source) {
      const DenseElementsAttr values = storedValuesOf(param);
      source = code.create<SourceOp>(values.getType(), param.getName(), Role::Neurons,
                                     /*fan_in=*/nullptr, values);
    }
    if (param->hasAttr(kFixedName) || !param.getType().getElementType().isF32())
      source.setRole(Role::Fixed);
    return source;
  }

  /// A fixed source stays fixed, and any other keeps its first role.
  void assign(Value tensor, Role role, std::optional<int64_t> fanIn = std::nullopt) {
    if (!tensor)
      return;
    for (Operation *op : sourcesOf(traced(tensor)))
      if (auto source = cast<SourceOp>(op);
          source.getRole() == Role::Neurons || role == Role::Fixed) {
        source.setRole(role);
        source.setFanIn(fanIn);
      }
  }

  /// Returns nothing unless (1 - decay) * v_leak is an array.
  Expr leakOf(NeuronOpInterface neuron) {
    const OpFoldResult vLeak = neuron.getCoefficient(Coefficient::VLeak);
    const OpFoldResult decay = neuron.getCoefficient(Coefficient::Decay);
    if (!vLeak || (isa<Attribute>(vLeak) && isa<Attribute>(decay)))
      return {};
    Shape shape;
    for (const OpFoldResult coefficient : {vLeak, decay})
      if (const auto param = dyn_cast<Value>(coefficient))
        shape = *broadcastShapes(shape, shapeOf(param));
    const auto tensorOf = [&](OpFoldResult coefficient) {
      if (const auto param = dyn_cast<Value>(coefficient))
        return resized(traced(param), shape);
      return code.make<arith::ConstantOp>(DenseElementsAttr::get(
          RankedTensorType::get(shape, code.f32()), cast<Attribute>(coefficient)));
    };
    const Expr rest = tensorOf(vLeak);
    return rest * (1.0 - tensorOf(decay));
  }

  Code code;
  IRMapping tensors;
  llvm::StringMap<SourceOp> sources;
};

struct TraceParameters : impl::TraceParametersBase<TraceParameters> {
  void runOnOperation() override {
    ModelOp model = modelIn(getOperation());
    for (ParamOp param : model.getOps<ParamOp>())
      if (!param.getValue()) {
        param.emitError("this parameter has no value");
        return signalPassFailure();
      }
    Tracer tracer(model);
    for (Operation &op : *model.getBody())
      if (isa<ParamOp>(op) || isParameterArithmetic(&op))
        tracer.copy(op);
    int64_t place = 0;
    for (ScanOp scan : model.getOps<ScanOp>())
      for (Operation &op : scan.getBody()->without_terminator()) {
        tracer.assignRoles(op);
        tracer.giveArrays(op, place++);
      }
  }
};

} // namespace
} // namespace snncc
