// Follows the batch and the list through the operations that only move values.
#include "compiler/import/Limits.h"
#include "compiler/import/onnx/tensors/Tensor.h"

namespace snncc::onnx {
namespace {

/// Returns where a factor lies after a reshape, unless the new axes cut through it.
std::optional<Place> relocate(Place place, ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  if (!place)
    return place;
  const int64_t stride = sizeOf(from.drop_front(place.axis + 1)) * place.inner;
  for (int64_t axis = 0; axis < std::ssize(to); ++axis) {
    const int64_t axisStride = sizeOf(to.drop_front(axis + 1));
    if (stride % axisStride == 0 && axisStride * to[axis] % (stride * place.size) == 0)
      return Place{axis, place.size, stride / axisStride};
  }
  return std::nullopt;
}

/// Whether the list is the outermost part of this axis, so that its entries follow one another.
bool listFills(const Tensor &tensor, int64_t axis) {
  return tensor.list.axis == axis && tensor.list.size * tensor.list.inner == tensor.shape[axis];
}

/// Returns the entries that the indices take, if they take each whole.
std::optional<Shape> wholeEntries(ArrayRef<int64_t> indices, int64_t extent) {
  Shape entries;
  for (const auto [position, index] : llvm::enumerate(indices)) {
    if (position % extent == 0)
      entries.push_back(index / extent);
    if (index != entries.back() * extent + static_cast<int64_t>(position) % extent)
      return std::nullopt;
  }
  return indices.size() % extent == 0 ? std::optional(entries) : std::nullopt;
}

const Tensor &firstVarying(ArrayRef<Tensor> parts) {
  const auto *varying = llvm::find_if_not(parts, std::mem_fn(&Tensor::isConstant));
  return varying == parts.end() ? parts.front() : *varying;
}

} // namespace

Tensor Tensors::reshape(Tensor tensor, ArrayRef<int64_t> shape) {
  checkShape(shape);
  if (sizeOf(shape) != sizeOf(tensor.shape))
    refuse(fmt::format("it cannot turn the shape {} into {}", tensor.shape, shape));
  const std::optional<Place> batch = relocate(tensor.batch, tensor.shape, shape);
  if (!batch)
    refuseMixing();
  const std::optional<Place> list = relocate(tensor.list, tensor.shape, shape);
  if (!list)
    tensor = withoutList(std::move(tensor));
  tensor.shape = Shape(shape);
  tensor.batch = *batch;
  tensor.list = list.value_or(Place());
  return tensor;
}

Tensor Tensors::withRank(Tensor tensor, int64_t rank) {
  Shape shape = tensor.shape;
  shape.insert(shape.begin(), rank - tensor.rank(), 1);
  return reshape(std::move(tensor), shape);
}

Tensor Tensors::unsqueeze(Tensor tensor, int64_t axis) {
  Shape shape = tensor.shape;
  shape.insert(shape.begin() + axis, 1);
  return reshape(std::move(tensor), shape);
}

Tensor Tensors::transpose(const Tensor &tensor, ArrayRef<int64_t> axes) {
  Tensor result = tensor;
  for (const auto [to, from] : llvm::enumerate(axes)) {
    result.shape[to] = tensor.shape[from];
    if (tensor.batch.axis == from)
      result.batch.axis = to;
    if (tensor.list.axis == from)
      result.list.axis = to;
  }
  for (const auto [index, node] : llvm::enumerate(result.nodes))
    node = graph.permute(tensor.frame(index), axes).node;
  return result;
}

Tensor Tensors::broadcast(Tensor tensor, ArrayRef<int64_t> shape) {
  const Shape wanted = broadcastOf(tensor.shape, shape);
  tensor = withRank(std::move(tensor), std::ssize(wanted));
  Shape frameShape = tensor.frameShape();
  for (const auto [axis, extent] : llvm::enumerate(wanted)) {
    if (tensor.shape[axis] == extent)
      continue;
    // A still input may be shown again and again by repeating it.
    if (timeline.isStill && extent == timeline.steps && !tensor.list && !tensor.isConstant()) {
      tensor.shape[axis] = extent;
      tensor.list = Place::of(axis, extent);
      tensor.nodes = std::vector(extent, tensor.nodes.front());
    } else {
      frameShape[axis] = extent;
    }
  }
  return eachFrame(tensor, [&](ArrayRef<Frame> x) { return graph.broadcast(x[0], frameShape); });
}

Tensor Tensors::take(const Tensor &tensor, int64_t axis, ArrayRef<int64_t> indices) {
  if (llvm::equal(indices, llvm::seq(tensor.shape[axis])))
    return tensor;
  Shape shape = tensor.shape;
  shape[axis] = std::ssize(indices);
  checkShape(shape);
  if (sizeOf(shape) == 0)
    return Tensor::of(graph.constant(shape, {}, tensor.element != Element::Real), tensor.element);
  if (listFills(tensor, axis))
    if (const std::optional<Shape> entries = wholeEntries(indices, tensor.list.inner)) {
      Tensor result{.shape = shape,
                    .batch = tensor.batch,
                    .list = Place::of(axis, std::ssize(*entries), tensor.list.inner),
                    .element = tensor.element};
      for (const int64_t entry : *entries)
        result.nodes.push_back(tensor.nodes[entry]);
      return result;
    }
  return eachFrame(withWholeAxis(tensor, axis),
                   [&](ArrayRef<Frame> x) { return graph.take(x[0], axis, indices); });
}

Tensor Tensors::select(const Tensor &tensor, int64_t axis, int64_t index) {
  Shape shape = tensor.shape;
  shape.erase(shape.begin() + axis);
  return reshape(take(tensor, axis, index), shape);
}

/// Returns the extent of one entry along the axis, if the parts had better become a list. They do
/// where they could be steps, since a list can still become a frame, but not the other way round.
std::optional<int64_t> Tensors::entryExtentFor(ArrayRef<Tensor> parts, int64_t axis) const {
  const Tensor &lead = firstVarying(parts);
  const auto *listed = llvm::find_if(parts, [&](const Tensor &p) { return listFills(p, axis); });
  const bool couldBeSteps = lead.frameShape()[axis] == 1 || std::ssize(parts) >= timeline.steps;
  if (lead.isConstant() || (listed == parts.end() && !couldBeSteps))
    return std::nullopt;
  const int64_t extent = listed == parts.end() ? lead.shape[axis] : listed->list.inner;
  for (const Tensor &part : parts) {
    const bool hasEntries = listFills(part, axis) ? part.list.inner == extent
                            : part.isConstant()   ? part.shape[axis] % extent == 0
                                                  : part.shape[axis] == extent && !spansTime(part);
    if (!hasEntries)
      return std::nullopt;
  }
  return extent;
}

Tensor Tensors::concatLists(ArrayRef<Tensor> parts, int64_t axis, int64_t entryExtent) {
  const Tensor &lead = firstVarying(parts);
  Tensor result{.shape = lead.shape, .batch = lead.batch, .element = lead.element};
  for (Tensor part : parts) {
    if (!listFills(part, axis))
      part = withoutList(std::move(part));
    const Place list = Place::of(axis, part.shape[axis] / entryExtent, entryExtent);
    llvm::append_range(result.nodes, withList(withBatch(std::move(part), lead.batch), list).nodes);
    require(std::ssize(result.nodes) <= kMostUnrolledOperations, "it joins too many parts");
  }
  result.list = Place::of(axis, std::ssize(result.nodes), entryExtent);
  result.shape[axis] = result.list.size * entryExtent;
  checkShape(result.shape);
  return result;
}

Tensor Tensors::concat(SmallVector<Tensor> parts, int64_t axis) {
  // PyTorch lets an empty vector join tensors of any shape.
  const Tensor first = parts.front();
  llvm::erase_if(parts, [](const Tensor &part) { return sizeOf(part.shape) == 0; });
  if (parts.size() <= 1)
    return parts.empty() ? first : parts.front();
  for (const Tensor &part : parts) {
    Shape expected = parts.front().shape;
    if (axis < std::min(part.rank(), parts.front().rank()))
      expected[axis] = part.shape[axis];
    if (axis >= part.rank() || part.shape != expected)
      refuse(fmt::format("it cannot join {} and {} along axis {}", parts.front().shape, part.shape,
                         axis));
  }
  if (const std::optional<int64_t> extent = entryExtentFor(parts, axis))
    return concatLists(parts, axis, *extent);
  for (Tensor &part : parts)
    part = withWholeAxis(std::move(part), axis);
  align(parts);
  return eachFrame(parts, [&](ArrayRef<Frame> frames) { return graph.concat(frames, axis); });
}

Tensor Tensors::stack(SmallVector<Tensor> parts, int64_t axis) {
  for (Tensor &part : parts) {
    require(axis <= part.rank(), "the steps' results have too few axes");
    part = unsqueeze(std::move(part), axis);
  }
  return concat(std::move(parts), axis);
}

} // namespace snncc::onnx
