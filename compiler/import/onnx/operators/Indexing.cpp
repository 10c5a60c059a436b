// The operators that pick indices along an axis, or write to them.
#include "compiler/import/Limits.h"
#include "compiler/import/onnx/operators/Call.h"

namespace snncc::onnx {
namespace {

/// Returns the numbers from `first` toward `end`, as Python's `range` does.
Shape range(int64_t first, int64_t end, int64_t step = 1) {
  require(std::abs(end - first) <= kMostValues, "it takes too many indices");
  Shape indices;
  for (int64_t index = first; step > 0 ? index < end : index > end; index += step)
    indices.push_back(index);
  return indices;
}

Results slice(const Call &call) {
  const Shape starts = call.integers(1);
  const Shape ends = call.integers(2);
  const Shape axes = call.has(3) ? call.integers(3) : snn::allAxes(std::ssize(starts));
  const Shape steps = call.has(4) ? call.integers(4) : Shape(starts.size(), 1);
  require(llvm::all_equal({starts.size(), ends.size(), axes.size(), steps.size()}) &&
              !llvm::is_contained(steps, 0),
          "it needs a start, an end and a step for each axis");
  Tensor tensor = call.input();
  for (const auto [start, end, named, step] : llvm::zip_equal(starts, ends, axes, steps)) {
    const int64_t axis = fromFront(named, tensor.rank());
    const int64_t extent = tensor.shape[axis];
    const int64_t back = step < 0 ? 1 : 0;
    const auto within = [&](int64_t index, int64_t least) {
      return std::min(std::max(snn::axisFromFront(index, extent), least), extent - back);
    };
    tensor = call.tensors.take(tensor, axis, range(within(start, 0), within(end, -back), step));
  }
  return tensor;
}

Results gather(const Call &call) {
  const Tensor &data = call.input();
  const int64_t axis = fromFront(call.integer("axis", 0), data.rank());
  Shape indices = call.integers(1);
  for (int64_t &index : indices)
    index = fromFront(index, data.shape[axis]);
  Shape shape = data.shape;
  const Shape &picked = call.input(1).shape;
  shape.insert(shape.erase(shape.begin() + axis), picked.begin(), picked.end());
  return call.tensors.reshape(call.tensors.take(data, axis, indices), shape);
}

Results split(const Call &call) {
  const int64_t axis = fromFront(call.integer("axis", 0), call.input().rank());
  const int64_t extent = call.input().shape[axis];
  const int64_t count = call.node.output_size();
  Shape lengths = call.integersOrList(1, "split");
  const bool isEven = lengths.empty();
  if (isEven)
    lengths.assign(count, llvm::divideCeil(extent, count));
  Results parts;
  int64_t first = 0;
  for (const int64_t length : lengths) {
    require(isEven || (length >= 0 && length <= extent - first), "its parts exceed its input");
    const int64_t end = std::min(first + length, extent);
    parts.push_back(call.tensors.take(call.input(), axis, range(first, end)));
    first = end;
  }
  return parts;
}

/// Returns the index that stands in for one outside the axis.
int64_t paddingSource(const std::string &mode, int64_t index, int64_t extent) {
  require(extent > 0, "it has nothing to pad with");
  if (mode == "edge" || extent == 1)
    return std::clamp<int64_t>(index, 0, extent - 1);
  if (mode == "wrap")
    return llvm::mod(index, extent);
  require(mode == "reflect", "its mode is unknown");
  return extent - 1 - std::abs(llvm::mod(index, 2 * (extent - 1)) - (extent - 1));
}

Tensor padAxis(const Call &call, const Tensor &tensor, int64_t axis, int64_t before,
               int64_t after) {
  const int64_t extent = tensor.shape[axis];
  if (const std::string mode = call.text("mode", "constant"); mode != "constant") {
    Shape indices = range(-before, extent + after);
    for (int64_t &index : indices)
      index = paddingSource(mode, index, extent);
    return call.tensors.take(tensor, axis, indices);
  }
  const Tensor fill =
      Tensor::of(call.graph.scalar(call.has(2) ? call.number(2) : 0), tensor.element);
  const auto margin = [&](int64_t length) {
    Shape shape = tensor.shape;
    shape[axis] = std::max<int64_t>(length, 0);
    return call.tensors.broadcast(fill, shape);
  };
  // A negative margin cuts.
  const Shape kept = range(std::max<int64_t>(-before, 0), extent + std::min<int64_t>(after, 0));
  return call.tensors.concat({margin(before), call.tensors.take(tensor, axis, kept), margin(after)},
                             axis);
}

Results pad(const Call &call) {
  Tensor tensor = call.input();
  const Shape margins = call.integers(1);
  const Shape axes = call.has(3) ? call.integers(3) : snn::allAxes(tensor.rank());
  require(margins.size() == 2 * axes.size(), "it needs two margins for each axis");
  for (const auto [index, axis] : llvm::enumerate(axes))
    if (const int64_t before = margins[index], after = margins[axes.size() + index];
        before != 0 || after != 0)
      tensor = padAxis(call, tensor, fromFront(axis, tensor.rank()), before, after);
  return tensor;
}

/// Returns, for each of the leading axes, the indices whose combinations the rows list in order.
SmallVector<Shape> factorise(ArrayRef<int64_t> rows, ArrayRef<int64_t> extents) {
  SmallVector<Shape> factors(extents.size());
  const auto at = [&](size_t position) {
    return fromFront(rows[position], extents[position % extents.size()]);
  };
  std::set<std::pair<size_t, int64_t>> seen;
  for (size_t position = 0; position < rows.size(); ++position)
    if (seen.emplace(position % extents.size(), at(position)).second)
      factors[position % extents.size()].push_back(at(position));
  const auto counts = llvm::map_to_vector(factors, [](const Shape &f) { return std::ssize(f); });
  const Shape strides = snn::rowMajorStrides(counts);
  bool isBlock = sizeOf(counts) * extents.size() == rows.size();
  for (size_t position = 0; isBlock && position < rows.size(); ++position) {
    const size_t axis = position % extents.size();
    isBlock =
        at(position) == factors[axis][position / extents.size() / strides[axis] % counts[axis]];
  }
  require(isBlock, "it writes to scattered places, and snncc takes only whole slices");
  return factors;
}

Tensor replaceSlices(Tensors &tensors, const Tensor &data, int64_t axis, ArrayRef<int64_t> indices,
                     const Tensor &slices) {
  Shape sources = range(0, data.shape[axis]);
  if (indices.equals(sources))
    return slices;
  for (const auto [position, index] : llvm::enumerate(indices))
    sources[index] = data.shape[axis] + position;
  return tensors.take(tensors.concat({data, slices}, axis), axis, sources);
}

Tensor overwrite(Tensors &tensors, const Tensor &data, const Tensor &block, ArrayRef<Shape> places,
                 int64_t axis) {
  if (axis == std::ssize(places))
    return block;
  const Tensor slices = tensors.take(data, axis, places[axis]);
  return replaceSlices(tensors, data, axis, places[axis],
                       overwrite(tensors, slices, block, places, axis + 1));
}

/// This is how PyTorch exports `out[:, t] = value`.
Results scatter(const Call &call) {
  const Tensor &data = call.input();
  const Shape &indexShape = call.input(1).shape;
  require(call.text("reduction", "none") == "none", "snncc takes it only without a reduction");
  require(!indexShape.empty() && indexShape.back() >= 1 && indexShape.back() <= data.rank(),
          "its indices have the wrong shape");
  const SmallVector<Shape> places =
      factorise(call.integers(1), ArrayRef(data.shape).take_front(indexShape.back()));
  Shape blockShape = data.shape;
  for (const auto [extent, indices] : llvm::zip(blockShape, places))
    extent = std::ssize(indices);
  return overwrite(call.tensors, data, call.tensors.reshape(call.input(2), blockShape), places, 0);
}

/// Returns the axis and the indices of an operator that has an index for each element. They must
/// vary only along that axis, so that they name whole slices.
std::pair<int64_t, Shape> slicesOf(const Call &call) {
  const int64_t axis = fromFront(call.integer("axis", 0), call.input().rank());
  const Shape &shape = call.input(1).shape;
  Shape expected = call.input().shape;
  require(shape.size() == expected.size() && sizeOf(shape) > 0, "its indices have the wrong shape");
  expected[axis] = shape[axis];
  const int64_t inner = sizeOf(ArrayRef(shape).drop_front(axis + 1));
  const Shape all = call.integers(1);
  Shape indices;
  for (int64_t index = 0; index < shape[axis]; ++index)
    indices.push_back(fromFront(all[index * inner], call.input().shape[axis]));
  for (const auto [position, index] : llvm::enumerate(all))
    require(shape == expected && index == all[position / inner % shape[axis] * inner],
            "it names scattered places, and snncc takes only whole slices");
  return {axis, indices};
}

Results scatterElements(const Call &call) {
  require(call.text("reduction", "none") == "none", "snncc takes it only without a reduction");
  const auto [axis, indices] = slicesOf(call);
  require(call.input(2).shape == call.input(1).shape, "its values do not fit its indices");
  return replaceSlices(call.tensors, call.input(), axis, indices, call.input(2));
}

Results gatherElements(const Call &call) {
  const auto [axis, indices] = slicesOf(call);
  return call.tensors.take(call.input(), axis, indices);
}

} // namespace

void addIndexingRules(Rules &rules) {
  rules["Gather"] = gather;
  rules["GatherElements"] = gatherElements;
  rules["Pad"] = pad;
  rules["ScatterElements"] = scatterElements;
  rules["ScatterND"] = scatter;
  rules["Slice"] = slice;
  rules["Split"] = split;
}

} // namespace snncc::onnx
