// Dense layers, the product of two frames, and the addition of frames.
#include "dialect/Ops.h"
#include "dialect/Shapes.h"
#include "dialect/Syntax.h"

using namespace mlir;

namespace snncc::snn {
namespace {

RankedTensorType matrixType(Type input, Type output) {
  return RankedTensorType::get(
      {cast<FrameType>(input).getShape().back(), cast<FrameType>(output).getShape().back()},
      Float32Type::get(input.getContext()));
}

RankedTensorType biasTypeOf(Type output) {
  return RankedTensorType::get(cast<FrameType>(output).getShape().back(),
                               Float32Type::get(output.getContext()));
}

FrameType sumTypeOf(TypeRange terms) {
  const bool real = llvm::any_of(terms, [](Type term) { return cast<FrameType>(term).isReal(); });
  return cast<FrameType>(terms.front()).withKind(real ? ValueKind::Real : ValueKind::Counts);
}

template <typename Linear> LogicalResult verifyLinear(Linear op) {
  const FrameType input = op.getInput().getType();
  const FrameType output = op.getType();
  if (input.getShape().drop_back() != output.getShape().drop_back())
    return op.emitOpError("changes only the last axis, so it cannot turn ")
           << describeShape(input.getShape()) << " into " << describeShape(output.getShape());
  if (!output.isReal())
    return op.emitOpError("gives f32, not ") << stringifyValueKind(output.getKind());
  return failure(failed(verifyParameter(op, "weights", op.getWeights(),
                                        matrixType(input, output).getShape())) ||
                 failed(verifyParameter(op, "a bias", op.getBias(), output.getShape().back())));
}

} // namespace

ParseResult parseLinearTypes(OpAsmParser &parser, Type &input, Type &weights, Type &output,
                             const OptionalOperand &bias, Type &biasType) {
  FrameType from;
  FrameType to;
  if (parser.parseCustomTypeWithFallback(from) ||
      (succeeded(parser.parseOptionalComma()) && parser.parseType(weights)) ||
      parser.parseArrow() || parser.parseCustomTypeWithFallback(to))
    return failure();
  input = from;
  output = to;
  if (!weights)
    weights = matrixType(from, to);
  if (bias)
    biasType = biasTypeOf(to);
  return success();
}

void printLinearTypes(OpAsmPrinter &printer, Operation * /*op*/, FrameType input, Type weights,
                      FrameType output, Value /*bias*/, Type /*biasType*/) {
  input.print(printer);
  if (input.getShape().size() > 1)
    printer << ", " << weights;
  printer << " -> ";
  output.print(printer);
}

ParseResult parseMatrixTypes(OpAsmParser & /*parser*/, Type input, Type output,
                             const OptionalOperand &bias, Type &weightsType, Type &biasType) {
  weightsType = matrixType(input, output);
  if (bias)
    biasType = biasTypeOf(output);
  return success();
}

LogicalResult DelayedLinearOp::verify() {
  if (getInput().getType().getShape().size() != 1)
    return emitOpError("takes and gives frames of one dimension");
  const int64_t steps = getLongestAttr().getInt() + 1;
  if (getInput().getType().getSize() > kLargestFrame / steps ||
      getWeights().getType().getNumElements() > kLargestParameter / steps)
    return emitOpError("has too many weights for delays this long");
  return verifyLinear(*this);
}

LogicalResult LinearOp::verify() { return verifyLinear(*this); }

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
