#include "compiler/reference/Indexing.h"

#include "dialect/Shapes.h"

using llvm::ArrayRef;

namespace snncc::reference {
namespace {

int64_t strideOf(ArrayRef<int64_t> shape, int64_t axis) {
  return mlir::ShapedType::getNumElements(shape.drop_front(axis + 1));
}

/// Gives a result one more axis, at its end.
void appendAxis(Sources &sources, int64_t length, int64_t stride) {
  Sources longer;
  for (const int64_t first : sources)
    for (int64_t index = 0; index < length; ++index)
      longer.push_back(first + index * stride);
  sources = std::move(longer);
}

} // namespace

Sources broadcastSources(ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  Sources sources = {0};
  for (const int64_t length : to.drop_back(from.size()))
    appendAxis(sources, length, 0);
  for (const auto [axis, length] : llvm::enumerate(to.take_back(from.size())))
    appendAxis(sources, length, from[axis] == 1 ? 0 : strideOf(from, axis));
  return sources;
}

Sources permutedSources(ArrayRef<int64_t> from, ArrayRef<int64_t> axes) {
  Sources sources = {0};
  for (const int64_t written : axes) {
    const int64_t axis = snn::axisFromFront(written, std::ssize(from));
    appendAxis(sources, from[axis], strideOf(from, axis));
  }
  return sources;
}

} // namespace snncc::reference
