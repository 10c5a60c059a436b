// The operators that give a tensor another shape, repeat it, or join several.
#include "compiler/import/onnx/operators/Call.h"

namespace snncc::onnx {
namespace {

Results reshape(const Call &call) {
  const Shape &from = call.input().shape;
  Shape to = call.integers(1);
  for (const auto [axis, extent] : llvm::enumerate(to))
    if (extent == 0 && !call.integer("allowzero", 0))
      extent = from[fromFront(axis, std::ssize(from))];
  if (auto *rest = llvm::find(to, -1); rest != to.end()) {
    *rest = 1;
    checkShape(to);
    *rest = sizeOf(from) / std::max<int64_t>(sizeOf(to), 1);
  }
  return call.tensors.reshape(call.input(), to);
}

Results flatten(const Call &call) {
  const ArrayRef<int64_t> shape = call.input().shape;
  int64_t axis = call.integer("axis", 1);
  if (axis != std::ssize(shape))
    axis = fromFront(axis, std::ssize(shape));
  return call.tensors.reshape(call.input(),
                              {sizeOf(shape.take_front(axis)), sizeOf(shape.drop_front(axis))});
}

Results squeeze(const Call &call) {
  const Shape axes = sortedAxes(call.integersOrList(1, "axes"), call.input().rank());
  Shape shape;
  for (const auto [axis, extent] : llvm::enumerate(call.input().shape))
    if (axes.empty() ? extent != 1 : !llvm::is_contained(axes, static_cast<int64_t>(axis)))
      shape.push_back(extent);
  return call.tensors.reshape(call.input(), shape);
}

Results unsqueeze(const Call &call) {
  const Shape axes = call.integersOrList(1, "axes");
  Tensor tensor = call.input();
  for (const int64_t axis : sortedAxes(axes, tensor.rank() + std::ssize(axes)))
    tensor = call.tensors.unsqueeze(std::move(tensor), axis);
  return tensor;
}

Results transpose(const Call &call) {
  const Shape inOrder = snn::allAxes(call.input().rank());
  const Shape axes = call.list("perm", Shape(inOrder.rbegin(), inOrder.rend()));
  require(std::ranges::is_permutation(axes, inOrder), "it must name each axis once");
  return call.tensors.transpose(call.input(), axes);
}

/// Each axis gets one of extent 1 before it, along which the tensor is broadcast.
Results tile(const Call &call) {
  const Shape repeats = call.integers(1);
  require(std::ssize(repeats) == call.input().rank(), "it needs a number for each axis");
  Shape spaced;
  Shape repeated;
  for (const auto [times, extent] : llvm::zip_equal(repeats, call.input().shape)) {
    spaced.append({1, extent});
    repeated.append({times, extent});
  }
  checkShape(repeated);
  Shape merged;
  for (const auto [times, extent] : llvm::zip_equal(repeats, call.input().shape))
    merged.push_back(times * extent);
  Tensors &tensors = call.tensors;
  return tensors.reshape(tensors.broadcast(tensors.reshape(call.input(), spaced), repeated),
                         merged);
}

Results concat(const Call &call) {
  SmallVector<Tensor> parts = call.inputs();
  int64_t rank = 0;
  for (const Tensor &part : parts)
    rank = std::max(rank, part.rank());
  return call.tensors.concat(std::move(parts), fromFront(call.integer("axis", 0), rank));
}

} // namespace

void addShapeRules(Rules &rules) {
  rules["Concat"] = concat;
  rules["Expand"] = [](const Call &call) {
    return call.tensors.broadcast(call.input(), call.integers(1));
  };
  rules["Flatten"] = flatten;
  rules["Reshape"] = reshape;
  rules["Squeeze"] = squeeze;
  rules["Tile"] = tile;
  rules["Transpose"] = transpose;
  rules["Unsqueeze"] = unsqueeze;
}

} // namespace snncc::onnx
