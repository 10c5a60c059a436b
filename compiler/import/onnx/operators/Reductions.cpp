// Sums and maxima along axes, which may be time, and the normalisations.
#include "compiler/import/onnx/operators/Call.h"
#include "compiler/import/onnx/operators/Term.h"

namespace snncc::onnx {
namespace {

enum class Total { Sum, Mean, Max, Min };

/// Replaces each entry of the list with the total so far. Over time, that is a recurrence.
void accumulate(Graph &graph, Tensor &tensor, Op op) {
  Frame total = graph.scalar(op == Op::Add ? 0 : op == Op::Max ? -INFINITY : INFINITY);
  for (const auto [index, node] : llvm::enumerate(tensor.nodes)) {
    total = graph.map(op, {total, tensor.frame(index)});
    node = total.node;
  }
}

Frame reduceFrame(Graph &graph, const Frame &frame, ArrayRef<int64_t> axes, Total total) {
  const Frame reduced =
      graph.reduce(total == Total::Sum || total == Total::Mean ? Op::Sum : Op::Largest,
                   total == Total::Min ? graph.map(Op::Neg, frame) : frame, axes);
  if (total == Total::Mean)
    return (Term{&graph, reduced} / (frame.size() / reduced.size())).frame;
  return total == Total::Min ? graph.map(Op::Neg, reduced) : reduced;
}

/// The result keeps the axes, with an extent of 1.
Tensor reduce(const Call &call, Tensor tensor, ArrayRef<int64_t> axes, Total total) {
  require(sizeOf(tensor.shape) > 0, "its input is empty");
  if (llvm::is_contained(axes, tensor.batch.axis))
    refuseMixing();
  Graph &graph = call.graph;
  tensor = call.tensors.eachFrame(
      tensor, [&](ArrayRef<Frame> x) { return reduceFrame(graph, x[0], axes, total); });
  if (!llvm::is_contained(axes, tensor.list.axis))
    return tensor;

  accumulate(graph, tensor,
             total == Total::Max   ? Op::Max
             : total == Total::Min ? Op::Min
                                   : Op::Add);
  Term last{&graph, tensor.frame(tensor.list.size - 1)};
  tensor.nodes = {(total == Total::Mean ? last / tensor.list.size : last).frame.node};
  tensor.shape[tensor.list.axis] = 1;
  tensor.list = {};
  return tensor;
}

Tensor reduceAlongAxes(const Call &call, Total total) {
  const Tensor &input = call.input();
  Shape axes = sortedAxes(call.integersOrList(1, "axes"), input.rank());
  if (axes.empty() && !call.integer("noop_with_empty_axes", 0))
    axes = snn::allAxes(input.rank());
  const Tensor kept = reduce(call, input, axes, total);
  Shape shape = kept.shape;
  if (!call.integer("keepdims", 1))
    for (const int64_t axis : llvm::reverse(axes))
      shape.erase(shape.begin() + axis);
  return call.tensors.reshape(kept, shape);
}

Tensor reduceImages(const Call &call, Total total) {
  require(call.input().rank() > 2, "it takes images");
  return reduce(call, call.input(), ArrayRef(snn::allAxes(call.input().rank())).drop_front(2),
                total);
}

/// Gives `compute` frames in which that axis is the last.
Tensor alongAxis(const Call &call, int64_t axis, llvm::function_ref<Frame(const Frame &)> compute) {
  Shape swapped = snn::allAxes(call.input().rank());
  std::swap(swapped[axis], swapped.back());
  return call.tensors.eachFrame(call.tensors.withWholeAxis(call.input(), axis),
                                [&](ArrayRef<Frame> x) {
                                  const Frame rows = call.graph.permute(x[0], swapped);
                                  return call.graph.permute(compute(rows), swapped);
                                });
}

Results cumulativeSum(const Call &call) {
  Tensor tensor = call.input();
  require(call.integers(1).size() == 1, "it takes one axis");
  const int64_t axis = fromFront(call.integers(1).front(), tensor.rank());
  const int64_t extent = tensor.shape[axis];
  const bool isReversed = call.integer("reverse", 0);
  const bool isExclusive = call.integer("exclusive", 0);
  if (tensor.list == Place{axis, extent, 1} && !isReversed && !isExclusive) {
    accumulate(call.graph, tensor, Op::Add);
    return tensor;
  }

  constexpr int64_t kLongestAxis = 4096;
  require(extent > 0 && extent <= kLongestAxis, "its axis is empty, or longer than 4096");
  std::vector<double> triangle;
  for (int64_t from = 0; from < extent; ++from)
    for (int64_t to = 0; to < extent; ++to)
      triangle.push_back(from == to ? !isExclusive : (from < to) != isReversed);
  const Frame matrix = call.graph.constant({extent, extent}, std::move(triangle));
  return alongAxis(call, axis, [&](const Frame &rows) {
    return call.graph.matMul(rows.as({rows.size() / extent, extent}), matrix).as(rows.shape);
  });
}

int64_t softmaxAxis(const Call &call) {
  const int64_t rank = call.input().rank();
  const bool flattens = call.file.opset() < 13;
  const int64_t axis = fromFront(call.integer("axis", flattens ? 1 : -1), rank);
  require(!flattens || axis == rank - 1, "before opset 13, snncc takes it only on the last axis");
  return axis;
}

Results softmax(const Call &call) {
  return alongAxis(call, softmaxAxis(call),
                   [&](const Frame &rows) { return call.graph.alongRows(Op::Softmax, rows); });
}

Results logSoftmax(const Call &call) {
  const int64_t axis = softmaxAxis(call);
  Graph &graph = call.graph;
  const auto total = [&](Op op, const Term &x) {
    return Term{&graph, graph.reduce(op, x.frame, axis)};
  };
  return call.tensors.eachFrame(
      call.tensors.withWholeAxis(call.input(), axis), [&](ArrayRef<Frame> frames) {
        const Term x{&graph, frames[0]};
        const Term lowered = x - total(Op::Largest, x);
        return (lowered - apply(Op::Log, total(Op::Sum, apply(Op::Exp, lowered)))).frame;
      });
}

Frame epsilonOf(const Call &call) { return call.graph.scalar(call.real("epsilon", 1e-5)).as(1); }

Frame parameterFor(const Call &call, size_t index, ArrayRef<int64_t> shape) {
  const Frame given = call.has(index) ? call.constant(index) : call.graph.scalar(0);
  if (sizeOf(broadcastOf(given.shape, shape)) != sizeOf(shape))
    refuse(fmt::format("a parameter of shape {} does not fit {}", given.shape, shape));
  return call.graph.broadcast(given, shape).as(sizeOf(shape));
}

Results batchNorm(const Call &call) {
  if (call.integer("training_mode", 0))
    refuse("it mixes the samples of a batch", "export the model in evaluation mode");
  require(call.input().rank() >= 2 && call.has(4), "it needs channels, and their statistics");
  SmallVector<Frame> parameters{epsilonOf(call)};
  for (size_t index = 1; index <= 4; ++index)
    parameters.push_back(parameterFor(call, index, call.input().shape[1]));
  return call.tensors.eachFrame(
      call.tensors.withWholeAxis(call.input(), 1),
      [&](ArrayRef<Frame> x) { return call.graph.batchNorm(x[0], 1, parameters); });
}

/// Normalises over the axes from `first` on, taken as one.
Tensor normalise(const Call &call, int64_t first, const Frame &scale, const Frame &shift) {
  Tensor tensor = call.input();
  require(sizeOf(tensor.shape) > 0, "its input is empty");
  for (int64_t axis = first; axis < tensor.rank(); ++axis)
    tensor = call.tensors.withWholeAxis(std::move(tensor), axis);
  return call.tensors.eachFrame(tensor, [&](ArrayRef<Frame> x) {
    Shape rows(ArrayRef(x[0].shape).take_front(first));
    rows.push_back(scale.size());
    return call.graph.alongRows(Op::LayerNorm, x[0].as(rows), {epsilonOf(call), scale, shift})
        .as(x[0].shape);
  });
}

Results layerNorm(const Call &call) {
  const int64_t first = fromFront(call.integer("axis", -1), call.input().rank());
  const ArrayRef<int64_t> row = ArrayRef(call.input().shape).drop_front(first);
  require(call.has(1), "it needs a scale");
  return normalise(call, first, parameterFor(call, 1, row), parameterFor(call, 2, row));
}

Results instanceNorm(const Call &call) {
  const ArrayRef<int64_t> shape = call.input().shape;
  require(shape.size() > 2 && call.has(2), "it takes images, a scale and a shift");
  const auto filled = [&](double value) {
    return call.graph.broadcast(call.graph.scalar(value), sizeOf(shape.drop_front(2)));
  };
  const auto perChannel = [&](size_t index) {
    Shape channels(shape.size() - 1, 1);
    channels.front() = shape[1];
    return Tensor::of(parameterFor(call, index, shape[1]).as(channels));
  };
  return call.tensors.map({normalise(call, 2, filled(1), filled(0)), perChannel(1), perChannel(2)},
                          [&](ArrayRef<Frame> x) {
                            const Frame scaled = call.graph.map(Op::Mul, {x[0], x[1]});
                            return call.graph.map(Op::Add, {scaled, x[2]});
                          });
}

} // namespace

void addReductionRules(Rules &rules) {
  const std::pair<llvm::StringRef, Total> totals[] = {{"ReduceSum", Total::Sum},
                                                      {"ReduceMean", Total::Mean},
                                                      {"ReduceMax", Total::Max},
                                                      {"ReduceMin", Total::Min}};
  for (const auto &[name, total] : totals)
    rules[name] = [total](const Call &call) { return reduceAlongAxes(call, total); };
  rules["GlobalAveragePool"] = [](const Call &call) { return reduceImages(call, Total::Mean); };
  rules["GlobalMaxPool"] = [](const Call &call) { return reduceImages(call, Total::Max); };
  rules["BatchNormalization"] = batchNorm;
  rules["CumSum"] = cumulativeSum;
  rules["InstanceNormalization"] = instanceNorm;
  rules["LayerNormalization"] = layerNorm;
  rules["LogSoftmax"] = logSoftmax;
  rules["Softmax"] = softmax;
}

} // namespace snncc::onnx
