// An ONNX tensor, taken apart into frames.
#pragma once

#include "compiler/import/onnx/frames/Graph.h"

namespace snncc::onnx {

/// Where one factor of a tensor's shape lies. It may share its axis, as in [time * batch, 10].
struct Place {
  int64_t axis = -1;
  int64_t size = 1;
  /// The distance between its neighbours along that axis.
  int64_t inner = 1;

  /// A factor of 1 is no factor, since nothing could tell its axis from any other of extent 1.
  static Place of(int64_t axis, int64_t size, int64_t inner = 1) {
    return size == 1 ? Place() : Place{axis, size, inner};
  }
  explicit operator bool() const { return axis >= 0; }
  bool operator==(const Place &) const = default;
};

enum class Element { Real, Integer, Truth };

/// Every sample is computed alike, so the `batch` factor has no frames of its own. Along the `list`
/// factor the tensor is a list of frames. That is how it holds time, but any stack of frames may
/// become a list: only the nodes know which step they belong to.
struct Tensor {
  Shape shape;
  Place batch;
  Place list;
  std::vector<const Node *> nodes;
  Element element = Element::Real;
  /// The first operation that put a step before its time. It is blamed if an output does so.
  const Origin *foresight = nullptr;

  static Tensor of(const Frame &frame, Element element = Element::Real) {
    return {.shape = frame.shape, .nodes = {frame.node}, .element = element};
  }

  int64_t rank() const { return std::ssize(shape); }
  bool isConstant() const { return !batch && !list && nodes.front()->isConstant(); }

  /// The tensor's axes, with both factors divided out.
  Shape frameShape() const {
    Shape divided = shape;
    for (const Place &place : {batch, list})
      if (place)
        divided[place.axis] /= place.size;
    return divided;
  }

  /// A tensor without a list has the same frame at every index.
  Frame frame(size_t index = 0) const { return {nodes[list ? index : 0], frameShape()}; }
};

/// How the network meets time.
struct Timeline {
  int64_t steps;
  /// Whether it sees the same input at each step.
  bool isStill;
  /// The Python package runs both the framework and the result at another length.
  bool isCheckedLater;
};

/// The operations on tensors, each of which follows the two factors or refuses.
class Tensors {
public:
  Tensors(Graph &graph, Timeline timeline) : graph(graph), timeline(timeline) {}

  /// Whether the tensor's list is long enough to be all of time, and holds different steps.
  bool spansTime(const Tensor &tensor) const;

  /// Turns the list into a part of the frame. It refuses a list that spans time.
  Tensor withoutList(Tensor tensor);
  /// Makes an axis a part of the frame, so that an op may combine the values along it.
  Tensor withWholeAxis(Tensor tensor, int64_t axis);

  /// Gives tensors of one rank the same factors, wherever they have more than one index.
  void align(llvm::MutableArrayRef<Tensor> tensors);

  /// Computes each frame from those of aligned operands. The factors stay on their axes.
  Tensor eachFrame(ArrayRef<Tensor> operands, llvm::function_ref<Frame(ArrayRef<Frame>)> compute);
  /// Broadcasts and aligns the operands first.
  Tensor map(SmallVector<Tensor> operands, llvm::function_ref<Frame(ArrayRef<Frame>)> compute);

  Tensor reshape(Tensor tensor, ArrayRef<int64_t> shape);
  Tensor withRank(Tensor tensor, int64_t rank);
  Tensor unsqueeze(Tensor tensor, int64_t axis);
  Tensor transpose(const Tensor &tensor, ArrayRef<int64_t> axes);
  Tensor broadcast(Tensor tensor, ArrayRef<int64_t> shape);
  Tensor take(const Tensor &tensor, int64_t axis, ArrayRef<int64_t> indices);
  /// Takes one index, and drops the axis.
  Tensor select(const Tensor &tensor, int64_t axis, int64_t index);
  Tensor concat(SmallVector<Tensor> parts, int64_t axis);
  Tensor stack(SmallVector<Tensor> parts, int64_t axis);

  Graph &graph;
  const Timeline timeline;

private:
  Tensor withBatch(Tensor constant, Place batch);
  Tensor withList(Tensor tensor, Place list);
  std::optional<int64_t> entryExtentFor(ArrayRef<Tensor> parts, int64_t axis) const;
  Tensor concatLists(ArrayRef<Tensor> parts, int64_t axis, int64_t entryExtent);
};

[[noreturn]] inline void refuseMixing() {
  refuse("it mixes the samples of a batch, or treats them differently",
         "is the time axis right? The batch is the first other axis. If only one result needs "
         "this, leave that out");
}

} // namespace snncc::onnx
