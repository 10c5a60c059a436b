// Moves a tensor's factors into and out of its frames, so that operands fit one another.
#include "compiler/import/onnx/tensors/Tensor.h"

namespace snncc::onnx {
namespace {

/// Returns how many of a frame's values lie outside `place`, as the first of [outer, place, inner].
int64_t outerOf(const Tensor &tensor, Place place) {
  int64_t outer = sizeOf(ArrayRef(tensor.frameShape()).take_front(place.axis)) *
                  tensor.shape[place.axis] / (place.size * place.inner);
  if (tensor.batch.axis == place.axis && tensor.batch.inner > place.inner)
    outer /= tensor.batch.size;
  return outer;
}

Frame around(const Tensor &tensor, Place place) {
  const Frame frame = tensor.frame();
  const int64_t outer = outerOf(tensor, place);
  return frame.as({outer, place.size, frame.size() / outer / place.size});
}

/// Whether two factors can both lie where they say.
bool areApart(Place first, Place second) {
  return first.axis != second.axis || first.inner % (second.inner * second.size) == 0 ||
         second.inner % (first.inner * first.size) == 0;
}

} // namespace

bool Tensors::spansTime(const Tensor &tensor) const {
  const auto isLikeFirst = [&](const Node *node) {
    return node->latest == tensor.nodes.front()->latest;
  };
  return tensor.list && tensor.list.size >= timeline.steps &&
         (timeline.isStill || !llvm::all_of(tensor.nodes, isLikeFirst));
}

Tensor Tensors::withoutList(Tensor tensor) {
  if (!tensor.list)
    return tensor;
  if (spansTime(tensor) && !timeline.isStill)
    refuse("it takes all steps at once, so it looks into the future",
           "a step may use earlier steps, and a sum, mean or maximum over time. If it reads only "
           "a window of them, the example has too few steps to show that");
  const int64_t outer = outerOf(tensor, tensor.list);
  const Shape entry{outer, sizeOf(tensor.frameShape()) / outer};
  const auto entries =
      llvm::map_to_vector(tensor.nodes, [&](const Node *node) { return Frame{node, entry}; });
  tensor.nodes = {graph.concat(entries, 1).node};
  tensor.list = {};
  return tensor;
}

Tensor Tensors::withWholeAxis(Tensor tensor, int64_t axis) {
  if (tensor.batch.axis == axis)
    refuseMixing();
  return tensor.list.axis == axis ? withoutList(std::move(tensor)) : tensor;
}

Tensor Tensors::withList(Tensor tensor, Place list) {
  if (!list || tensor.list == list)
    return tensor;
  tensor = withoutList(std::move(tensor));
  if (tensor.batch && !areApart(tensor.batch, list))
    refuseMixing();
  const Frame whole = around(tensor, list);
  tensor.nodes.clear();
  for (int64_t index = 0; index < list.size; ++index)
    tensor.nodes.push_back(graph.take(whole, 1, index).node);
  tensor.list = list;
  return tensor;
}

Tensor Tensors::withBatch(Tensor constant, Place batch) {
  if (!batch || constant.batch == batch)
    return constant;
  if (!constant.isConstant())
    refuseMixing();
  const Frame whole = around(constant, batch);
  const int64_t inner = whole.shape[2];
  for (const auto [index, value] : llvm::enumerate(whole.node->values)) {
    const double first = whole.node->values[index - index / inner % batch.size * inner];
    if (value != first && !(std::isnan(value) && std::isnan(first)))
      refuseMixing();
  }
  constant.nodes = {graph.take(whole, 1, 0).node};
  constant.batch = batch;
  return constant;
}

void Tensors::align(llvm::MutableArrayRef<Tensor> tensors) {
  Place batch;
  Place list;
  bool isTime = false;
  for (const Tensor &tensor : tensors) {
    if (!batch)
      batch = tensor.batch;
    if (!list || (!isTime && spansTime(tensor))) {
      list = tensor.list;
      isTime = spansTime(tensor);
    }
  }
  for (Tensor &tensor : tensors) {
    if (tensor.list != list)
      tensor = withoutList(std::move(tensor));
    if (batch && (tensor.batch || tensor.shape[batch.axis] != 1))
      tensor = withBatch(std::move(tensor), batch);
    if (list && tensor.shape[list.axis] != 1)
      tensor = withList(std::move(tensor), list);
  }
}

Tensor Tensors::eachFrame(ArrayRef<Tensor> operands,
                          llvm::function_ref<Frame(ArrayRef<Frame>)> compute) {
  Tensor result{.element = operands.front().element};
  for (const Tensor &operand : operands) {
    result.batch = operand.batch ? operand.batch : result.batch;
    result.list = operand.list ? operand.list : result.list;
  }
  for (int64_t index = 0; index < result.list.size; ++index) {
    const Frame frame = compute(
        llvm::map_to_vector(operands, [&](const Tensor &operand) { return operand.frame(index); }));
    result.nodes.push_back(frame.node);
    result.shape = frame.shape;
  }
  for (const Place &place : {result.batch, result.list})
    if (place)
      result.shape[place.axis] *= place.size;
  checkShape(result.shape);
  if (sizeOf(result.shape) == 0)
    return Tensor::of(graph.constant(result.shape, {}), result.element);
  return result;
}

Tensor Tensors::map(SmallVector<Tensor> operands,
                    llvm::function_ref<Frame(ArrayRef<Frame>)> compute) {
  Shape shape;
  for (const Tensor &operand : operands)
    shape = broadcastOf(shape, operand.shape);
  if (sizeOf(shape) == 0)
    return Tensor::of(graph.constant(shape, {}), operands.front().element);
  for (Tensor &operand : operands)
    operand = withRank(std::move(operand), std::ssize(shape));
  align(operands);
  return eachFrame(operands, [&](ArrayRef<Frame> frames) {
    Shape frameShape;
    for (const Frame &frame : frames)
      frameShape = broadcastOf(frameShape, frame.shape);
    return graph.broadcast(compute(frames), frameShape);
  });
}

} // namespace snncc::onnx
