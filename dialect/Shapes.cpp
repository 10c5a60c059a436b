#include "dialect/Shapes.h"

#include "llvm/ADT/SmallSet.h"
#include "llvm/Support/InterleavedRange.h"

using namespace mlir;

namespace snncc::snn {

std::string describeShape(ArrayRef<int64_t> shape) { return llvm::interleaved_array(shape).str(); }

std::optional<Shape> broadcastShapes(ArrayRef<int64_t> a, ArrayRef<int64_t> b) {
  if (a.size() < b.size())
    std::swap(a, b);
  Shape shape(a);
  for (const auto [extent, other] : llvm::zip(llvm::reverse(shape), llvm::reverse(b))) {
    if (extent == 1)
      extent = other;
    else if (other != 1 && other != extent)
      return std::nullopt;
  }
  return shape;
}

Shape rowMajorStrides(ArrayRef<int64_t> shape) {
  Shape strides(shape.size());
  int64_t stride = 1;
  for (const size_t axis : llvm::reverse(llvm::seq(shape.size()))) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

Shape sortedAxes(ArrayRef<int64_t> axes, int64_t rank) {
  Shape sorted;
  for (const int64_t axis : axes)
    sorted.push_back(axisFromFront(axis, rank));
  llvm::sort(sorted);
  return sorted;
}

ValueKind widestKindOf(ValueRange frames) {
  ValueKind widest = ValueKind::Spikes;
  for (const Value frame : frames)
    widest = std::max(widest, frameTypeOf(frame).getKind());
  return widest;
}

LogicalResult verifyResult(Operation *op, ArrayRef<int64_t> shape, ValueKind kind) {
  const FrameType result = frameTypeOf(op->getResult(0));
  if (result.getShape() == shape && result.getKind() == kind)
    return success();
  // No type is made of the expected shape, since it may be too large for one.
  return op->emitOpError("gives '!snn.frame<") << llvm::interleaved(shape, "x").str() << " x "
                                               << stringifyValueKind(kind) << ">', not " << result;
}

LogicalResult verifyBroadcast(Operation *op, StringRef role, ArrayRef<int64_t> from,
                              ArrayRef<int64_t> to) {
  if (broadcastShapes(from, to) == Shape(to))
    return success();
  return op->emitOpError("cannot broadcast ")
         << role << " of shape " << describeShape(from) << " to " << describeShape(to);
}

LogicalResult verifyParameter(Operation *op, StringRef role, Value param, ArrayRef<int64_t> shape) {
  if (!param)
    return success();
  const ArrayRef<int64_t> found = cast<RankedTensorType>(param.getType()).getShape();
  if (found == shape)
    return success();
  return op->emitOpError("needs ")
         << role << " of shape " << describeShape(shape) << ", not " << describeShape(found);
}

LogicalResult verifyAxes(Operation *op, ArrayRef<int64_t> axes, ArrayRef<int64_t> shape) {
  const int64_t rank = std::ssize(shape);
  llvm::SmallSet<int64_t, 4> seen;
  for (const int64_t axis : axes) {
    if (axis < -rank || axis >= rank)
      return op->emitOpError("names axis ")
                 .append(axis, ", which a frame of shape ", describeShape(shape), " lacks")
                 .attachNote()
             << "a frame has no axes for the batch and for time";
    if (!seen.insert(axisFromFront(axis, rank)).second)
      return op->emitOpError("names axis ") << axis << " twice";
  }
  return success();
}

} // namespace snncc::snn
