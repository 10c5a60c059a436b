// Windows, delays and changes of shape.
#include "dialect/Ops.h"
#include "dialect/Shapes.h"
#include "dialect/Syntax.h"

using namespace mlir;

namespace snncc::snn {
namespace {

using Numbers = std::optional<ArrayRef<int64_t>>;

/// How a window slides, as an op spells it.
struct Sliding {
  ArrayRef<int64_t> kernel;
  Numbers stride;
  Numbers padding;
  Numbers dilation;

  WindowAxis axis(size_t index, FrameType input, FrameType output) const {
    return {input.getShape()[index + 1],
            output.getShape()[index + 1],
            kernel[index],
            stride ? (*stride)[index] : 1,
            dilation ? (*dilation)[index] : 1,
            padding ? (*padding)[index] : 0};
  }

  int64_t paddingAfter(size_t index) const {
    return padding ? padding->take_back(kernel.size())[index] : 0;
  }

  Window window(FrameType input, FrameType output, int64_t groups) const {
    return {input.getShape().front(), output.getShape().front(), groups,
            kernel.size() == 2 ? axis(0, input, output) : WindowAxis(),
            axis(kernel.size() - 1, input, output)};
  }
};

Sliding slidingOf(ConvOp op) {
  return {op.getWeights().getType().getShape().drop_front(2), op.getStride(), op.getPadding(),
          op.getDilation()};
}

template <typename Pool> Sliding slidingOf(Pool op) {
  return {op.getKernel(), op.getStride().value_or(op.getKernel()), op.getPadding(), std::nullopt};
}

LogicalResult verifySliding(Operation *op, const Sliding &sliding, FrameType input,
                            FrameType output) {
  const size_t axes = input.getShape().size() - 1;
  if (axes < 1 || axes > 2 || output.getShape().size() != axes + 1)
    return op->emitOpError(
               "takes and gives frames of channels and one or two more dimensions, not ")
           << describeShape(input.getShape()) << " and " << describeShape(output.getShape());
  const auto isValid = [&](Numbers numbers, int64_t least, size_t otherSize) {
    return !numbers || ((numbers->size() == axes || numbers->size() == otherSize) &&
                        llvm::all_of(*numbers, [&](int64_t number) {
                          return number >= least && number <= kLargestFrame;
                        }));
  };
  if (!isValid(sliding.kernel, 1, axes) || !isValid(sliding.stride, 1, axes) ||
      !isValid(sliding.dilation, 1, axes) || !isValid(sliding.padding, 0, 2 * axes))
    return op->emitOpError("needs a positive kernel, stride and dilation, and a padding of zero or "
                           "more, for each of its ")
           << axes << " axes";

  Shape fitting(output.getShape());
  for (size_t index = 0; index < axes; ++index) {
    const WindowAxis axis = sliding.axis(index, input, output);
    const int64_t room = axis.padding + axis.input + sliding.paddingAfter(index) -
                         (axis.kernel - 1) * axis.dilation - 1;
    fitting[index + 1] = room < 0 ? 0 : room / axis.stride + 1;
  }
  if (output.getShape() != ArrayRef(fitting))
    return op->emitOpError("turns ")
           << describeShape(input.getShape()) << " into " << describeShape(fitting) << ", not "
           << describeShape(output.getShape());
  return success();
}

template <typename Pool> LogicalResult verifyPool(Pool op, ValueKind kind) {
  const FrameType input = op.getInput().getType();
  if (failed(verifySliding(op, slidingOf(op), input, op.getType())))
    return failure();
  if (op.getWindow().taps() > kLargestParameter / op.getType().getSize())
    return op.emitOpError("reads more than ") << kLargestParameter << " values in a step";
  Shape shape(op.getType().getShape());
  shape.front() = input.getShape().front();
  return verifyResult(op, shape, kind);
}

} // namespace

Window ConvOp::getWindow() {
  const FrameType input = getInput().getType();
  return slidingOf(*this).window(input, getType(),
                                 input.getShape().front() / getWeights().getType().getDimSize(1));
}

LogicalResult ConvOp::verify() {
  const FrameType input = getInput().getType();
  const RankedTensorType weights = getWeights().getType();
  if (weights.getRank() < 2 || weights.getRank() != std::ssize(input.getShape()) + 1)
    return emitOpError("needs weights of shape [out, in / groups, kernel...] for ")
           << describeShape(input.getShape()) << ", not " << describeShape(weights.getShape());
  if (failed(verifySliding(*this, slidingOf(*this), input, getType())))
    return failure();
  const int64_t channels = input.getShape().front();
  const int64_t perGroup = weights.getDimSize(1);
  if (perGroup < 1 || channels % perGroup != 0 ||
      weights.getDimSize(0) % (channels / perGroup) != 0)
    return emitOpError("cannot divide ")
           << channels << " input and " << weights.getDimSize(0)
           << " output channels into groups of " << perGroup << " inputs";
  Shape shape(getType().getShape());
  shape.front() = weights.getDimSize(0);
  return failure(failed(verifyResult(*this, shape, ValueKind::Real)) ||
                 failed(verifyParameter(*this, "a bias", getBias(), shape.front())));
}

Window SumPoolOp::getWindow() {
  return slidingOf(*this).window(getInput().getType(), getType(), getType().getShape().front());
}

LogicalResult SumPoolOp::verify() {
  return verifyPool(*this, std::max(getInput().getType().getKind(), ValueKind::Counts));
}

Window MaxPoolOp::getWindow() {
  return slidingOf(*this).window(getInput().getType(), getType(), getType().getShape().front());
}

LogicalResult MaxPoolOp::verify() {
  if (failed(verifyPool(*this, getInput().getType().getKind())))
    return failure();
  for (const WindowAxis &axis : {getWindow().rows, getWindow().columns})
    if (axis.source(0, axis.kernel - 1) < 0 || axis.source(axis.output - 1, 0) >= axis.input)
      return emitOpError("has so much padding that a window holds nothing else");
  return success();
}

LogicalResult ReshapeOp::verify() {
  const FrameType input = getInput().getType();
  if (input.getSize() != getType().getSize())
    return emitOpError("cannot make ")
           << describeShape(getType().getShape()) << ", which is " << getType().getSize()
           << " values, of " << describeShape(input.getShape()) << ", which is " << input.getSize();
  return verifyResult(*this, getType().getShape(), input.getKind());
}

LogicalResult ChannelsLastOp::verify() {
  SmallVector<int64_t> shape(getInput().getType().getShape());
  std::ranges::rotate(shape, shape.begin() + 1);
  return verifyResult(*this, shape, getInput().getType().getKind());
}

LogicalResult PermuteOp::verify() {
  const FrameType input = getInput().getType();
  if (getAxes().size() != input.getShape().size())
    return emitOpError("must name each axis of ")
           << describeShape(input.getShape()) << ", but names " << describeShape(getAxes());
  if (failed(verifyAxes(*this, getAxes(), input.getShape())))
    return failure();
  Shape shape;
  for (const int64_t axis : getAxes())
    shape.push_back(input.getShape()[axisFromFront(axis, std::ssize(getAxes()))]);
  return verifyResult(*this, shape, input.getKind());
}

LogicalResult SliceOp::verify() {
  const FrameType input = getInput().getType();
  if (getFirstAttr().getInt() > input.getSize() - getType().getSize())
    return emitOpError("reaches past the end of its input's ") << input.getSize() << " values";
  return verifyResult(*this, getType().getShape(), input.getKind());
}

LogicalResult ConcatOp::verify() {
  int64_t size = 0;
  for (const Value part : getParts())
    size += frameTypeOf(part).getSize();
  if (size != getType().getSize())
    return emitOpError("gives ") << size << " values, not " << getType().getSize();
  return verifyResult(*this, getType().getShape(), widestKindOf(getParts()));
}

} // namespace snncc::snn
