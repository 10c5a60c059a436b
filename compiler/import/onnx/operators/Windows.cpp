// Convolutions and pools, within a frame or over time.
#include "compiler/import/Limits.h"
#include "compiler/import/onnx/operators/Call.h"

namespace snncc::onnx {
namespace {

Sliding slidingOf(const Call &call, const Shape &kernel) {
  const size_t rank = kernel.size();
  const Shape pads = call.list("pads", Shape(2 * rank, 0));
  Sliding sliding{.kernel = kernel,
                  .stride = call.list("strides", Shape(rank, 1)),
                  .dilation = call.list("dilations", Shape(rank, 1))};
  const auto isValid = [](ArrayRef<int64_t> numbers, size_t count, int64_t least) {
    return numbers.size() == count && llvm::all_of(numbers, [&](int64_t number) {
             return number >= least && number <= kMostUnrolledSteps;
           });
  };
  require(rank > 0 && call.input().shape.size() == rank + 2 && isValid(kernel, rank, 1) &&
              isValid(sliding.stride, rank, 1) && isValid(sliding.dilation, rank, 1) &&
              isValid(pads, 2 * rank, 0),
          "its window does not fit its input");
  sliding.before.assign(pads.begin(), pads.begin() + rank);
  sliding.after.assign(pads.begin() + rank, pads.end());

  const std::string automatic = call.text("auto_pad", "NOTSET");
  for (size_t axis = 0; automatic.starts_with("SAME") && axis < rank; ++axis) {
    const int64_t extent = call.input().shape[axis + 2];
    const int64_t lastStart = (extent - 1) / sliding.stride[axis] * sliding.stride[axis];
    const int64_t total =
        std::max<int64_t>(lastStart + (kernel[axis] - 1) * sliding.dilation[axis] + 1 - extent, 0);
    sliding.before[axis] = automatic == "SAME_UPPER" ? total / 2 : total - total / 2;
    sliding.after[axis] = total - sliding.before[axis];
  }
  return sliding;
}

using Slider = llvm::function_ref<Frame(const Frame &images, const Sliding &sliding)>;

/// Returns the axis of the window that is time, if one is.
std::optional<int64_t> axisOfTime(const Call &call) {
  const Tensor &input = call.input();
  const int64_t axis = input.list.axis;
  if (axis < 2 || input.shape[axis] != input.list.size || !call.tensors.spansTime(input))
    return std::nullopt;
  return axis - 2;
}

Tensor withWholeImages(const Call &call, std::optional<int64_t> time) {
  Tensor images = call.input();
  for (int64_t axis = 1; axis < images.rank(); ++axis)
    if (axis - 2 != time)
      images = call.tensors.withWholeAxis(std::move(images), axis);
  return images;
}

Tensor slideInFrames(const Call &call, const Sliding &sliding, Slider slide) {
  return call.tensors.eachFrame(withWholeImages(call, std::nullopt),
                                [&](ArrayRef<Frame> x) { return slide(x[0], sliding); });
}

/// Each result is made of the steps under the window, which `slide` gets joined along `joinAxis`.
/// Its window has one position along time.
Tensor slideOverTime(const Call &call, const Sliding &sliding, int64_t time, int64_t joinAxis,
                     double padding, Slider slide) {
  const Tensor input = withWholeImages(call, time);
  const Frame margin = call.graph.broadcast(call.graph.scalar(padding), input.frameShape());
  const int64_t positions = sliding.positions(time, input.list.size);
  require(positions > 0, "its window is longer than the example, which has too few steps");
  require(positions * sliding.kernel[time] <= kMostValues, "its window is too long");
  Sliding once = sliding;
  once.stride[time] = once.dilation[time] = 1;
  once.before[time] = once.after[time] = 0;

  Tensor result{.batch = input.batch, .list = Place::of(time + 2, positions)};
  for (int64_t position = 0; position < positions; ++position) {
    SmallVector<Frame> taps;
    for (int64_t tap = 0; tap < sliding.kernel[time]; ++tap) {
      const int64_t step =
          position * sliding.stride[time] + tap * sliding.dilation[time] - sliding.before[time];
      taps.push_back(step >= 0 && step < input.list.size ? input.frame(step) : margin);
    }
    const Frame frame = slide(call.graph.concat(taps, joinAxis), once);
    result.nodes.push_back(frame.node);
    result.shape = frame.shape;
  }
  result.shape[0] = input.shape[0];
  result.shape[time + 2] = positions;
  return result;
}

/// The steps under the window become further channels, so the time axis leaves the window.
Tensor convolveOverTime(const Call &call, const Sliding &sliding, int64_t time,
                        SmallVector<Frame> weights) {
  Graph &graph = call.graph;
  Shape axes = snn::allAxes(weights[0].rank());
  std::rotate(axes.begin() + 1, axes.begin() + time + 2, axes.begin() + time + 3);
  Frame &kernel = weights[0] = graph.permute(weights[0], axes);
  kernel.shape[2] *= kernel.shape[1];
  kernel.shape.erase(kernel.shape.begin() + 1);

  return slideOverTime(call, sliding, time, 1, 0, [&](Frame images, Sliding rest) {
    images.shape.erase(images.shape.begin() + time + 2);
    for (Shape *list : {&rest.kernel, &rest.stride, &rest.dilation, &rest.before, &rest.after})
      list->erase(list->begin() + time);
    Frame sums = rest.rank() > 0 ? graph.slide(Op::Conv, images, rest, weights)
                                 : graph.matMul(images, graph.permute(kernel, {1, 0}));
    if (rest.rank() == 0 && weights.size() > 1)
      sums = graph.map(Op::Add, {sums, weights[1]});
    sums.shape.insert(sums.shape.begin() + time + 2, 1);
    return sums;
  });
}

SmallVector<Frame> withBias(const Call &call, const Frame &kernel) {
  if (!call.has(2))
    return {kernel};
  require(call.constant(2).shape == Shape{kernel.shape[0]}, "its bias does not fit its weights");
  return {kernel, call.constant(2)};
}

Results convolve(const Call &call) {
  const Shape shape = call.constant(1).shape;
  require(shape.size() > 2 && sizeOf(shape) > 0, "its weights have too few axes");
  const Sliding sliding = slidingOf(call, Shape(ArrayRef(shape).drop_front(2)));
  const int64_t groups = call.integer("group", 1);
  if (groups < 1 || shape[0] % groups != 0 || call.input().shape[1] != shape[1] * groups)
    refuse(fmt::format("weights of shape {} do not fit {}", shape, call.input().shape));
  const SmallVector<Frame> weights = withBias(call, call.constant(1));

  const auto slide = [&](const Frame &images, const Sliding &window) {
    return call.graph.slide(Op::Conv, images, window, weights);
  };
  const std::optional<int64_t> time = axisOfTime(call);
  if (!time)
    return slideInFrames(call, sliding, slide);
  return groups == 1 ? convolveOverTime(call, sliding, *time, weights)
                     : slideOverTime(call, sliding, *time, *time + 2, 0, slide);
}

/// Puts zeros after each value along an axis, so that they lie `stride` apart.
Frame spread(Graph &graph, const Frame &frame, int64_t axis, int64_t stride) {
  if (stride == 1)
    return frame;
  Shape shape = frame.shape;
  shape[axis] *= stride;
  checkShape(shape);
  const int64_t inner = sizeOf(ArrayRef(shape).drop_front(axis + 1));
  const int64_t outer = frame.size() / inner;
  const Frame zeros = graph.broadcast(graph.scalar(0), {outer, (stride - 1) * inner});
  return graph.concat({frame.as({outer, inner}), zeros}, 1).as(shape);
}

/// Turns [inputs, outputs of a group, ...] into [outputs, inputs of a group, ...], and mirrors it.
Frame mirroredKernel(Graph &graph, const Frame &weights, int64_t groups) {
  Shape shape = weights.shape;
  const int64_t taps = sizeOf(ArrayRef(shape).drop_front(2));
  const Frame grouped = weights.as({groups, shape[0] / groups, shape[1], taps});
  shape[0] = std::exchange(shape[1], shape[0] / groups) * groups;
  const Shape backwards(llvm::reverse(llvm::seq(taps)));
  return graph.take(graph.permute(grouped, {0, 2, 1, 3}), 3, backwards).as(shape);
}

/// This is a plain convolution of the images with zeros between their pixels.
Results convolveTransposed(const Call &call) {
  require(call.text("auto_pad", "NOTSET") == "NOTSET" && !call.attribute("output_shape"),
          "snncc takes it only with explicit padding");
  const Shape shape = call.constant(1).shape;
  require(shape.size() > 2 && sizeOf(shape) > 0 && sizeOf(call.input().shape) > 0,
          "its input or its weights have too few axes");
  const Sliding stated = slidingOf(call, Shape(ArrayRef(shape).drop_front(2)));
  const int64_t groups = call.integer("group", 1);
  if (groups < 1 || shape[0] % groups != 0 || call.input().shape[1] != shape[0])
    refuse(fmt::format("weights of shape {} do not fit {}", shape, call.input().shape));
  const Shape extra = call.list("output_padding", Shape(stated.rank(), 0));
  const auto isValid = [](int64_t length) { return length >= 0 && length <= kMostUnrolledSteps; };
  require(std::ssize(extra) == stated.rank() && llvm::all_of(extra, isValid),
          "its padding does not fit its window");
  Graph &graph = call.graph;
  const SmallVector<Frame> weights =
      withBias(call, mirroredKernel(graph, call.constant(1), groups));

  return slideInFrames(call, stated, [&](Frame images, Sliding plain) {
    for (int64_t axis = 0; axis < plain.rank(); ++axis) {
      images = spread(graph, images, axis + 2, plain.stride[axis]);
      const int64_t reach = (plain.kernel[axis] - 1) * plain.dilation[axis];
      const int64_t before = reach - plain.before[axis];
      const int64_t after = reach - plain.after[axis] + extra[axis] - (plain.stride[axis] - 1);
      // A negative margin cuts.
      const int64_t first = std::max<int64_t>(-before, 0);
      const int64_t end = images.shape[axis + 2] + std::min<int64_t>(after, 0);
      require(first < end, "its padding leaves nothing");
      images = graph.take(images, axis + 2, llvm::to_vector(llvm::seq(first, end)));
      plain.before[axis] = std::max<int64_t>(before, 0);
      plain.after[axis] = std::max<int64_t>(after, 0);
      plain.stride[axis] = 1;
    }
    return graph.slide(Op::Conv, images, plain, weights);
  });
}

/// With `ceil_mode`, a last window may hang over the padding if it starts before that.
Sliding withOverhang(const Call &call, Sliding sliding) {
  for (int64_t axis = 0; call.integer("ceil_mode", 0) && axis < sliding.rank(); ++axis) {
    const int64_t end = sliding.before[axis] + call.input().shape[axis + 2];
    const int64_t start =
        sliding.positions(axis, call.input().shape[axis + 2]) * sliding.stride[axis];
    const int64_t overhang = start + sliding.kernel[axis] - end - sliding.after[axis];
    if (start < end && overhang < sliding.stride[axis])
      sliding.after[axis] += overhang;
  }
  return sliding;
}

Tensor pool(const Call &call, Op op, const Sliding &sliding) {
  require(llvm::count(sliding.dilation, 1) == sliding.rank(), "snncc has no dilated pools");
  for (int64_t axis = 0; axis < sliding.rank(); ++axis)
    require(std::max(sliding.before[axis], sliding.after[axis]) < sliding.kernel[axis],
            "its padding is as wide as its window");
  const auto slide = [&](const Frame &images, const Sliding &window) {
    return call.graph.slide(op, images, window);
  };
  if (const std::optional<int64_t> time = axisOfTime(call))
    return slideOverTime(call, sliding, *time, *time + 2, op == Op::MaxPool ? -INFINITY : 0, slide);
  return slideInFrames(call, sliding, slide);
}

Results maxPool(const Call &call) {
  return pool(call, Op::MaxPool, withOverhang(call, slidingOf(call, call.list("kernel_shape"))));
}

/// Returns how many values each window averages, by pooling an image of ones.
Tensor windowSizes(const Call &call, const Sliding &stated) {
  Sliding sliding = withOverhang(call, stated);
  Shape shape = call.input().shape;
  shape[0] = shape[1] = 1;
  for (int64_t axis = 0; call.integer("count_include_pad", 0) && axis < stated.rank(); ++axis) {
    shape[axis + 2] += stated.before[axis] + stated.after[axis];
    sliding.before[axis] = 0;
    sliding.after[axis] -= stated.after[axis];
  }
  const Frame ones = call.graph.broadcast(call.graph.scalar(1), shape);
  const Frame sizes = call.graph.slide(Op::SumPool, ones, sliding);
  const std::optional<float> same = sizes.node->literal();
  return Tensor::of(same ? call.graph.scalar(*same) : sizes);
}

Results averagePool(const Call &call) {
  const Sliding stated = slidingOf(call, call.list("kernel_shape"));
  const Tensor sums = pool(call, Op::SumPool, withOverhang(call, stated));
  return call.tensors.map({sums, windowSizes(call, stated)},
                          [&](ArrayRef<Frame> x) { return call.graph.map(Op::Div, x); });
}

} // namespace

void addWindowRules(Rules &rules) {
  rules["AveragePool"] = averagePool;
  rules["Conv"] = convolve;
  rules["ConvTranspose"] = convolveTransposed;
  rules["MaxPool"] = maxPool;
}

} // namespace snncc::onnx
