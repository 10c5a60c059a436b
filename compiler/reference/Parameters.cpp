#include "compiler/reference/Parameters.h"

#include "compiler/reference/Indexing.h"
#include "compiler/reference/Needed.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

#include <functional>

using namespace mlir;

namespace snncc::reference {
namespace {

template <typename Real> Values<Real> valuesOf(Attribute dense) {
  const auto elements = cast<DenseElementsAttr>(dense).getValues<float>();
  return Values<Real>(elements.begin(), elements.end());
}

template <typename Real> Values<Real> transposed(const Values<Real> &matrix, ShapedType type) {
  const int64_t rows = type.getDimSize(0);
  const int64_t columns = type.getDimSize(1);
  Values<Real> result(matrix.size());
  for (int64_t index = 0; index < std::ssize(matrix); ++index)
    result[index % columns * rows + index / columns] = matrix[index];
  return result;
}

template <typename Real>
Values<Real> broadcast(const Values<Real> &values, ShapedType type, ArrayRef<int64_t> to) {
  Values<Real> result;
  for (const int64_t source : broadcastSources(type.getShape(), to))
    result.push_back(values[source]);
  return result;
}

} // namespace

template <typename Real> LogicalResult Parameters<Real>::evaluate(snn::ModelOp model) {
  for (Operation &op : *model.getBody()) {
    auto param = dyn_cast<snn::ParamOp>(op);
    if (param ? !param.getType().getElementType().isF32() : !snn::isParameterArithmetic(&op))
      continue;
    Values<Real> values = compute(&op);
    const auto nan = llvm::find_if(values, [](Real x) { return std::isnan(x); });
    if (nan != values.end())
      return op.emitOpError("gives a NaN, at element ") << nan - values.begin();
    tensors[op.getResult(0)] = std::move(values);
  }

  const DenseSet<Operation *> needed = neededOps(model);
  for (snn::ScanOp scan : model.getOps<snn::ScanOp>())
    for (Operation &op : *scan.getBody())
      if (needed.contains(&op) && failed(verifyOperands(&op)))
        return failure();
  return success();
}

template <typename Real> void Parameters<Real>::evaluate(snn::ParametersOp parameters) {
  for (Operation &op : *parameters.getBody())
    if (!isa<snn::ArrayOp>(op))
      tensors.try_emplace(op.getResult(0), compute(&op));
}

template <typename Real> Values<Real> Parameters<Real>::compute(Operation *op) const {
  if (Attribute constant; matchPattern(op, m_Constant(&constant)))
    return valuesOf<Real>(constant);
  const auto operand = [&](unsigned index) -> auto & { return tensors.at(op->getOperand(index)); };
  const auto unary = [&](auto function) {
    Values<Real> result(operand(0).size());
    std::ranges::transform(operand(0), result.begin(), function);
    return result;
  };
  const auto binary = [&](auto function) {
    Values<Real> result(operand(0).size());
    std::ranges::transform(operand(0), operand(1), result.begin(), function);
    return result;
  };
  // Libraries differ in the last bit of a float, so these are computed in double and rounded.
  const auto inDouble = [&](double (*function)(double)) {
    return unary([&](Real x) { return static_cast<Real>(function(x)); });
  };

  return llvm::TypeSwitch<Operation *, Values<Real>>(op)
      .Case([](snn::ParamOp param) { return valuesOf<Real>(param.getValueAttr()); })
      .Case([](snn::SourceOp source) { return valuesOf<Real>(source.getValue()); })
      .Case([&](snn::TransposeOp transpose) {
        return transposed(operand(0), transpose.getInput().getType());
      })
      .Case([&](snn::ResizeOp resize) {
        return broadcast(operand(0), resize.getInput().getType(), resize.getType().getShape());
      })
      .Case([&](snn::ClipOp clip) {
        const Real low = clip.getLow().convertToFloat();
        const Real high = clip.getHigh().convertToFloat();
        return unary([&](Real x) { return x < low ? low : x > high ? high : x; });
      })
      .Case([&](arith::AddFOp) { return binary(std::plus()); })
      .Case([&](arith::SubFOp) { return binary(std::minus()); })
      .Case([&](arith::MulFOp) { return binary(std::multiplies()); })
      .Case([&](arith::DivFOp) { return binary(std::divides()); })
      .Case([&](arith::MinimumFOp) { return binary(minimum<Real>); })
      .Case([&](arith::MaximumFOp) { return binary(maximum<Real>); })
      .Case([&](arith::NegFOp) { return unary(std::negate()); })
      .Case([&](math::AbsFOp) { return unary([](Real x) { return std::abs(x); }); })
      .Case([&](math::SqrtOp) { return unary([](Real x) { return std::sqrt(x); }); })
      .Case([&](math::ExpOp) { return inDouble(std::exp); })
      .Case([&](math::LogOp) { return inDouble(std::log); })
      .Case([&](math::TanhOp) { return inDouble(std::tanh); });
}

template <typename Real> LogicalResult Parameters<Real>::verifyOperands(Operation *op) const {
  const auto weights = [&](auto product) {
    return failure(failed(verifyFinite(op, product.getWeights(), "weight")) ||
                   (product.getBias() && failed(verifyFinite(op, product.getBias(), "bias"))));
  };
  const auto delays = [&](auto delay) {
    return verifyDelays(op, delay.getSteps(), delay.getLongest());
  };
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case<snn::LinearOp, snn::ConvOp>(weights)
      .template Case<snn::DelayOp>(delays)
      .Case([&](snn::DelayedLinearOp linear) {
        return failure(failed(weights(linear)) || failed(delays(linear)));
      })
      .Case([&](snn::BatchNormOp norm) { return verifyLines(norm); })
      .Default([](Operation *) { return success(); });
}

template <typename Real>
LogicalResult Parameters<Real>::verifyFinite(Operation *product, Value tensor,
                                             StringRef role) const {
  const Values<Real> &values = tensors.at(tensor);
  const auto infinite = llvm::find_if(values, [](Real x) { return std::isinf(x); });
  if (infinite == values.end())
    return success();
  return product->emitOpError("has an infinite ")
         << role << ", at element " << infinite - values.begin();
}

template <typename Real>
LogicalResult Parameters<Real>::verifyDelays(Operation *op, Value tensor, int64_t longest) const {
  for (const auto [index, delay] : llvm::enumerate(tensors.at(tensor)))
    if (const Real steps = std::rint(delay); steps < 0 || steps > longest)
      return op->emitOpError("takes delays from 0 to ")
             << longest << " steps, but element " << index << " is "
             << llvm::formatv("{0:f1}", delay).str();
  return success();
}

template <typename Real> LogicalResult Parameters<Real>::verifyLines(snn::BatchNormOp norm) const {
  const std::vector<Line<Real>> lines = linesOf(norm);
  const auto bad = llvm::find_if(lines, [](const Line<Real> &line) {
    return !std::isfinite(line.factor) || !std::isfinite(line.offset);
  });
  if (bad == lines.end())
    return success();
  InFlightDiagnostic error =
      norm.emitOpError("has a factor or an offset that is not finite, in channel ")
      << bad - lines.begin();
  error.attachNote() << "variance + epsilon must be above zero, and the other parameters finite";
  return error;
}

template <typename Real>
std::vector<Line<Real>> Parameters<Real>::linesOf(snn::BatchNormOp norm) const {
  const Real epsilon = norm.getEpsilon().convertToFloat();
  std::vector<Line<Real>> lines;
  for (const auto [channel, mean, variance] :
       llvm::enumerate(tensors.at(norm.getMean()), tensors.at(norm.getVariance()))) {
    const Real scale = norm.getScale() ? tensors.at(norm.getScale())[channel] : 1;
    const Real shift = norm.getShift() ? tensors.at(norm.getShift())[channel] : 0;
    const Real factor = scale / std::sqrt(variance + epsilon);
    lines.push_back({factor, shift - mean * factor});
  }
  return lines;
}

template <typename Real>
Values<Real> Parameters<Real>::perNeuron(OpFoldResult source, snn::FrameType neurons) const {
  if (!source)
    return {};
  if (const auto tensor = dyn_cast<Value>(source))
    return broadcast(tensors.at(tensor), cast<ShapedType>(tensor.getType()), neurons.getShape());
  const auto literal = cast<FloatAttr>(cast<Attribute>(source));
  return Values<Real>(neurons.getSize(), literal.getValue().convertToFloat());
}

template class Parameters<float>;
template class Parameters<double>;

} // namespace snncc::reference
