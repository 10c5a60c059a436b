// Weighted sums, and the meeting of several edges.
#include "dialect/Ops.h"
#include "dialect/Syntax.h"

using namespace mlir;

namespace snncc::snn {
namespace {

RankedTensorType matrixType(Type input, Type output, Type element) {
  return RankedTensorType::get(
      {cast<FrameType>(input).getSize(), cast<FrameType>(output).getSize()}, element);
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

template <typename Product> LogicalResult verifyProduct(Product op) {
  const FrameType input = op.getInput().getType();
  const FrameType output = op.getType();
  if (input.getShape().size() != 1 || output.getShape().size() != 1)
    return op.emitOpError("takes and gives frames of one dimension");
  if (!output.isReal())
    return op.emitOpError("gives f32, not ") << stringifyValueKind(output.getKind());
  const Type weights = matrixType(input, output, op.getWeights().getType().getElementType());
  return failure(failed(verifyOperandType(op, "weights", op.getWeights(), weights)) ||
                 failed(verifyOperandType(op, "a bias", op.getBias(), output.getParameterType())));
}

} // namespace

StringRef nameOfProduct(Operation *product) {
  if (auto name = product->getAttrOfType<StringAttr>("name"))
    return name;
  auto weights = product->getOperand(1).getDefiningOp<ParamOp>();
  return weights ? weights.getName() : "linear";
}

ParseResult parseLinearTypes(OpAsmParser &parser, Type input, Type output,
                             const OptionalOperand &bias, Type &weightsType, Type &biasType) {
  weightsType = matrixType(input, output, parser.getBuilder().getF32Type());
  if (bias)
    biasType = cast<FrameType>(output).getParameterType();
  return success();
}

LogicalResult LinearOp::verify() {
  if (getInputBound() && getInput().getType().isReal())
    return emitOpError("has a bound, but its input is real");
  return verifyProduct(*this);
}

ParseResult parseIntLinearTypes(OpAsmParser &parser, Type input, Type output,
                                const OptionalOperand &bias, const OptionalOperand &headroom,
                                Type &weightsType, Type &scaleType, Type &biasType,
                                Type &headroomType) {
  weightsType = matrixType(input, output, parser.getBuilder().getI32Type());
  scaleType = cast<FrameType>(output).getParameterType();
  if (bias)
    biasType = scaleType;
  if (headroom)
    headroomType = headroomTypeIn(parser.getContext());
  return success();
}

LogicalResult IntLinearOp::verify() {
  const FrameType input = getInput().getType();
  if (input.isReal())
    return emitOpError("takes spikes or counts");
  if (getInputBoundAttr().getInt() > kLargestCountSum)
    return emitOpError("has a bound above ") << kLargestCountSum;
  if (input.getSize() * getInputBoundAttr().getInt() > INT64_MAX / largestWeight(getLimbs()))
    return emitOpError(
        "has so many inputs, and such large counts, that a sum may not fit an int64");
  if (getMma() && getDp4a())
    return emitOpError("takes an mma or dp4a, not both");
  if (!getHeadroom() && !alwaysFitsInt32(input.getSize(), getInputBound(), getLimbs()))
    return emitOpError("needs a headroom, since its sums may not fit an int32");
  return failure(
      failed(verifyProduct(*this)) ||
      failed(verifyOperandType(*this, "a scale", getScale(), getType().getParameterType())) ||
      failed(verifyOperandType(*this, "a headroom", getHeadroom(), headroomTypeIn(getContext()))));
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
