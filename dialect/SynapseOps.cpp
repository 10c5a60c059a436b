// Weighted sums, and the meeting of several edges.
#include "dialect/Ops.h"
#include "dialect/Shapes.h"
#include "dialect/Syntax.h"

using namespace mlir;

namespace snncc::snn {
namespace {

RankedTensorType matrixType(Type input, Type output, WindowAttr window, Type element) {
  if (window)
    return RankedTensorType::get({window.getValue().depth(), window.getValue().outputChannels},
                                 element);
  return RankedTensorType::get(
      {cast<FrameType>(input).getShape().back(), cast<FrameType>(output).getShape().back()},
      element);
}

/// That of a scale or a bias.
RankedTensorType rowTypeOf(Type matrix) {
  return RankedTensorType::get(cast<RankedTensorType>(matrix).getShape().take_back(),
                               Float32Type::get(matrix.getContext()));
}

RankedTensorType headroomTypeIn(MLIRContext *context) {
  return RankedTensorType::get({1}, IntegerType::get(context, 32));
}

FrameType sumTypeOf(TypeRange terms) {
  const bool real = llvm::any_of(terms, [](Type term) { return cast<FrameType>(term).isReal(); });
  return cast<FrameType>(terms.front()).withKind(real ? ValueKind::Real : ValueKind::Counts);
}

LogicalResult verifyOperandType(Operation *op, StringRef role, Value operand, Type expected) {
  if (operand && operand.getType() != expected)
    return op->emitOpError("needs ")
           << role << " of type " << expected << ", not " << operand.getType();
  return success();
}

template <typename Product> LogicalResult verifyProduct(Product op, WindowAttr window) {
  const FrameType input = op.getInput().getType();
  const FrameType output = op.getType();
  if (input.getShape().drop_back() != output.getShape().drop_back())
    return op.emitOpError("changes only the last axis, so it cannot turn ")
           << describeShape(input.getShape()) << " into " << describeShape(output.getShape());
  if (!output.isReal())
    return op.emitOpError("gives f32, not ") << stringifyValueKind(output.getKind());
  if (window) {
    const Window shape = window.getValue();
    if (input.getSize() != shape.inputChannels * shape.inputPixels() ||
        output.getSize() != shape.outputChannels * shape.outputPixels())
      return op.emitOpError("has a window that does not match its frames");
  }
  const Type weights =
      matrixType(input, output, window, op.getWeights().getType().getElementType());
  return failure(failed(verifyOperandType(op, "weights", op.getWeights(), weights)) ||
                 failed(verifyOperandType(op, "a bias", op.getBias(), rowTypeOf(weights))));
}

} // namespace

StringRef nameOfProduct(Operation *product) {
  if (auto name = product->getAttrOfType<StringAttr>("name"))
    return name;
  auto weights = product->getOperand(1).getDefiningOp<ParamOp>();
  return weights ? weights.getName() : "linear";
}

WindowAttr windowOf(Operation *product) { return product->getAttrOfType<WindowAttr>("window"); }

ParseResult parseLinearTypes(OpAsmParser &parser, Type &input, Type &weights, Type &output,
                             WindowAttr window, const OptionalOperand &bias, Type &biasType) {
  FrameType from;
  FrameType to;
  if (parser.parseCustomTypeWithFallback(from) ||
      (succeeded(parser.parseOptionalComma()) && parser.parseType(weights)) ||
      parser.parseArrow() || parser.parseCustomTypeWithFallback(to))
    return failure();
  input = from;
  output = to;
  const Type matrix = matrixType(from, to, window, parser.getBuilder().getF32Type());
  if (!weights)
    weights = matrix;
  if (bias)
    biasType = rowTypeOf(matrix);
  return success();
}

void printLinearTypes(OpAsmPrinter &printer, Operation * /*op*/, FrameType input, Type weights,
                      FrameType output, WindowAttr /*window*/, Value /*bias*/, Type /*biasType*/) {
  input.print(printer);
  if (input.getShape().size() > 1)
    printer << ", " << weights;
  printer << " -> ";
  output.print(printer);
}

ParseResult parseMatrixTypes(OpAsmParser &parser, Type input, Type output,
                             const OptionalOperand &bias, Type &weightsType, Type &biasType) {
  weightsType = matrixType(input, output, /*window=*/nullptr, parser.getBuilder().getF32Type());
  if (bias)
    biasType = rowTypeOf(weightsType);
  return success();
}

LogicalResult DelayedLinearOp::verify() {
  if (getInput().getType().getShape().size() != 1)
    return emitOpError("takes and gives frames of one dimension");
  const int64_t steps = getLongestAttr().getInt() + 1;
  if (getInput().getType().getSize() > kLargestFrame / steps ||
      getWeights().getType().getNumElements() > kLargestParameter / steps)
    return emitOpError("has too many weights for delays this long");
  return verifyProduct(*this, /*window=*/nullptr);
}

LogicalResult LinearOp::verify() {
  if (getInputBound() && getInput().getType().isReal())
    return emitOpError("has a bound, but its input is real");
  return verifyProduct(*this, getWindowAttr());
}

ParseResult parseIntLinearTypes(OpAsmParser &parser, Type input, Type output, WindowAttr window,
                                const OptionalOperand &bias, const OptionalOperand &headroom,
                                Type &weightsType, Type &scaleType, Type &biasType,
                                Type &headroomType) {
  weightsType = matrixType(input, output, window, parser.getBuilder().getI32Type());
  scaleType = rowTypeOf(weightsType);
  if (bias)
    biasType = scaleType;
  if (headroom)
    headroomType = headroomTypeIn(parser.getContext());
  return success();
}

LogicalResult IntLinearOp::verify() {
  if (getInput().getType().isReal())
    return emitOpError("takes spikes or counts");
  if (failed(verifyProduct(*this, getWindowAttr())))
    return failure();
  const int64_t terms = getWeights().getType().getDimSize(0);
  if (getInputBoundAttr().getInt() > kLargestCountSum)
    return emitOpError("has a bound above ") << kLargestCountSum;
  if (terms * getInputBoundAttr().getInt() > INT64_MAX / largestWeight(getLimbs()))
    return emitOpError(
        "has so many inputs, and such large counts, that a sum may not fit an int64");
  if (getMma() && getDp4a())
    return emitOpError("takes an mma or dp4a, not both");
  if (!getHeadroom() && !alwaysFitsInt32(terms, getInputBound(), getLimbs()))
    return emitOpError("needs a headroom, since its sums may not fit an int32");
  return failure(
      failed(verifyOperandType(*this, "a scale", getScale(), rowTypeOf(getWeights().getType()))) ||
      failed(verifyOperandType(*this, "a headroom", getHeadroom(), headroomTypeIn(getContext()))));
}

LogicalResult MatmulOp::verify() {
  const FrameType lhs = getLhs().getType();
  const FrameType rhs = getRhs().getType();
  const auto refuse = [&](StringRef cause) {
    return emitOpError("cannot multiply ") << describeShape(lhs.getShape()) << " by "
                                           << describeShape(rhs.getShape()) << ": " << cause;
  };
  if (lhs.getShape().size() < 2 || rhs.getShape().size() < 2)
    return refuse("each needs two axes or more");
  if (lhs.getShape().back() != rhs.getShape().end()[-2])
    return refuse("the columns of the first must match the rows of the second");
  std::optional<Shape> shape =
      broadcastShapes(lhs.getShape().drop_back(2), rhs.getShape().drop_back(2));
  if (!shape)
    return refuse("their leading axes do not broadcast");
  shape->append({lhs.getShape().end()[-2], rhs.getShape().back()});
  const bool isReal = lhs.isReal() || rhs.isReal() || getType().isReal();
  return verifyResult(*this, *shape, isReal ? ValueKind::Real : ValueKind::Counts);
}

ParseResult parseSumType(OpAsmParser & /*parser*/, TypeRange terms, Type &sum) {
  sum = sumTypeOf(terms);
  return success();
}

void AddOp::build(OpBuilder &builder, OperationState &state, ValueRange terms) {
  build(builder, state, sumTypeOf(terms), terms);
}

LogicalResult AddOp::verify() {
  if (getTerms().size() < 2)
    return emitOpError("needs two terms or more");
  for (const Value term : getTerms())
    if (frameTypeOf(term).getShape() != getType().getShape())
      return emitOpError("cannot add ") << term.getType() << " to " << getType();
  if (getType() != sumTypeOf(getOperandTypes()))
    return emitOpError("gives ") << sumTypeOf(getOperandTypes()) << ", not " << getType();
  return success();
}

} // namespace snncc::snn
