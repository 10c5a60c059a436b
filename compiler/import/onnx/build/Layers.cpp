// Writes the op for each signal that is not elementwise.
#include "compiler/import/onnx/build/Builder.h"

using namespace mlir;

namespace snncc::onnx {
namespace {

using snn::frameTypeOf;
using snn::ValueKind;

ValueKind kindOf(Value frame) { return frameTypeOf(frame).getKind(); }

ValueKind kindOfSum(ValueRange terms, int64_t bound) {
  const bool isReal = snn::widestKindOf(terms) == ValueKind::Real || bound > snn::kLargestCountSum;
  return isReal ? ValueKind::Real : ValueKind::Counts;
}

/// Returns null for a list that says what the op would do anyway.
DenseI64ArrayAttr unlessUsual(Builder &builder, ArrayRef<int64_t> numbers,
                              ArrayRef<int64_t> usual) {
  return numbers == usual ? nullptr : builder.getDenseI64ArrayAttr(numbers);
}

DenseI64ArrayAttr paddingOf(Builder &builder, const Sliding &sliding) {
  Shape padding = sliding.before;
  if (sliding.after != sliding.before)
    padding.append(sliding.after);
  return unlessUsual(builder, padding, Shape(sliding.rank(), 0));
}

Shape withLastTwoSwapped(ArrayRef<int64_t> numbers) {
  Shape swapped(numbers);
  std::swap(swapped.end()[-2], swapped.back());
  return swapped;
}

} // namespace

Value ScanBuilder::buildLayer(const Signal &signal) {
  const Read &input = signal.reads[0];
  switch (signal.op) {
  case Op::Permute: {
    const Value frame = shaped(input);
    return bounded(builder.create<snn::PermuteOp>(typeOf(signal.shape, kindOf(frame)), nullptr,
                                                  frame, signal.numbers),
                   boundOf(frame));
  }
  case Op::Slice: {
    const Value frame = frameOf(input);
    return bounded(
        builder.create<snn::SliceOp>(typeOf(signal.shape, kindOf(frame)), frame, signal.numbers[0]),
        boundOf(frame));
  }
  case Op::Concat:
    return buildConcat(signal);
  case Op::MatMul:
    return buildMatMul(signal);
  case Op::Conv:
    return buildConv(signal);
  case Op::SumPool:
  case Op::MaxPool:
    return buildPool(signal);
  case Op::Sum:
  case Op::Mean:
  case Op::Largest:
    return buildReduction(signal);
  default:
    return buildNorm(signal);
  }
}

Value ScanBuilder::buildConcat(const Signal &signal) {
  SmallVector<Value> parts;
  int64_t bound = 1;
  for (const Read &read : signal.reads)
    bound = std::max(bound, boundOf(parts.emplace_back(frameOf(read))));
  return bounded(
      builder.create<snn::ConcatOp>(typeOf(signal.shape, snn::widestKindOf(parts)), parts), bound);
}

/// A product is named after its weights, which leaves a module's own name to its neurons.
StringAttr ScanBuilder::nameOfProduct(const Signal &signal, const Node &weights, StringRef kind) {
  StringRef owner = weights.name;
  if (!owner.consume_back(".weight"))
    owner.consume_back(".kernel");
  const std::string &module = signal.node->origin->module;
  // PyTorch's older exporter numbers the weights that it has transposed.
  if (owner.starts_with("onnx::"))
    return uniqueName(module, kind);
  return uniqueName(owner, module.empty() ? kind.str() : module + "." + kind.str());
}

Value ScanBuilder::buildLinear(const Signal &signal, Value input, const Frame &weights) {
  const int64_t terms = weights.shape[0];
  const int64_t rows = frameTypeOf(input).getSize() / terms;
  if (rows == 1 || frameTypeOf(input).getShape().back() != terms)
    input = reshape(input, rows == 1 ? Shape{terms} : Shape{rows, terms});
  Shape shape(frameTypeOf(input).getShape());
  shape.back() = weights.shape[1];

  const StringAttr name = nameOfProduct(signal, *weights.node, "linear");
  const Value matrix = parameters.get(*weights.node, weights.shape, name.getValue() + ".weight");
  const Value bias =
      signal.reads.size() > 2
          ? parameters.get(*signal.reads[2].source->node, shape.back(), name.getValue() + ".bias")
          : nullptr;
  return builder.create<snn::LinearOp>(typeOf(shape, ValueKind::Real), name, input, matrix, bias);
}

Value ScanBuilder::buildMatMul(const Signal &signal) {
  const Read &lhs = signal.reads[0];
  const Read &rhs = signal.reads[1];
  if (rhs.source->isConstant() && rhs.shape.size() == 2) {
    const Shape rows = lhs.shape[0] == 1 ? Shape{lhs.size()} : lhs.shape;
    return buildLinear(signal, frameOf(Read{lhs.source, lhs.delay, rows}),
                       {rhs.source->node, rhs.shape});
  }

  // Weights on the left are weights on the right of the transposes.
  if (const ArrayRef<int64_t> matrix = ArrayRef(lhs.shape).take_back(2);
      lhs.source->isConstant() && sizeOf(matrix) == lhs.size()) {
    const auto transposed = [&](Value frame, ArrayRef<int64_t> shape) -> Value {
      if (shape.back() == 1 || shape.end()[-2] == 1)
        return frame;
      return builder.create<snn::PermuteOp>(typeOf(withLastTwoSwapped(shape), kindOf(frame)),
                                            nullptr, reshape(frame, shape),
                                            withLastTwoSwapped(snn::allAxes(std::ssize(shape))));
    };
    const Frame weights = graph.permute({lhs.source->node, Shape(matrix)}, {1, 0});
    return transposed(buildLinear(signal, transposed(frameOf(rhs), rhs.shape), weights),
                      withLastTwoSwapped(signal.shape));
  }

  const Value left = shaped(lhs);
  const Value right = shaped(rhs);
  const int64_t bound = boundOf(left) * boundOf(right) * lhs.shape.back();
  return bounded(builder.create<snn::MatmulOp>(
                     typeOf(signal.shape, kindOfSum({left, right}, bound)), nullptr, left, right),
                 bound);
}

Value ScanBuilder::buildConv(const Signal &signal) {
  const Value image = shaped(signal.reads[0]);
  const Node &kernel = *signal.reads[1].source->node;
  const StringAttr name = nameOfProduct(signal, kernel, "conv");
  const Value weights = parameters.get(kernel, signal.reads[1].shape, name.getValue() + ".weight");
  const Value bias = signal.reads.size() > 2
                         ? parameters.get(*signal.reads[2].source->node, signal.shape[0],
                                          name.getValue() + ".bias")
                         : nullptr;
  const Sliding sliding = Sliding::fromNumbers(signal.numbers);
  const Shape ones(sliding.rank(), 1);
  return builder.create<snn::ConvOp>(typeOf(signal.shape, ValueKind::Real), name, image, weights,
                                     bias, unlessUsual(builder, sliding.stride, ones),
                                     paddingOf(builder, sliding),
                                     unlessUsual(builder, sliding.dilation, ones));
}

Value ScanBuilder::buildPool(const Signal &signal) {
  Value image = shaped(signal.reads[0]);
  const Sliding sliding = Sliding::fromNumbers(signal.numbers);
  const DenseI64ArrayAttr stride = unlessUsual(builder, sliding.stride, sliding.kernel);
  const DenseI64ArrayAttr padding = paddingOf(builder, sliding);
  if (signal.op == Op::MaxPool)
    return bounded(builder.create<snn::MaxPoolOp>(typeOf(signal.shape, kindOf(image)), nullptr,
                                                  image, sliding.kernel, stride, padding),
                   boundOf(image));
  const int64_t bound = boundOf(image) * sizeOf(sliding.kernel);
  const ValueKind kind = kindOfSum(image, bound);
  if (kind == ValueKind::Real && kindOf(image) != kind)
    image = convert(image, frameTypeOf(image).withKind(kind));
  return bounded(builder.create<snn::SumPoolOp>(typeOf(signal.shape, kind), nullptr, image,
                                                sliding.kernel, stride, padding),
                 bound);
}

Value ScanBuilder::buildReduction(const Signal &signal) {
  const Value input = shaped(signal.reads[0]);
  const auto create = [&]<typename Reduction>(ValueKind kind, int64_t bound) {
    return bounded(
        builder.create<Reduction>(typeOf(signal.shape, kind), nullptr, input, signal.numbers),
        bound);
  };
  if (signal.op == Op::Largest)
    return create.operator()<snn::MaxOp>(kindOf(input), boundOf(input));
  if (signal.op == Op::Mean)
    return create.operator()<snn::MeanOp>(ValueKind::Real, 1);
  const int64_t bound = boundOf(input) * (signal.reads[0].size() / signal.size());
  return create.operator()<snn::SumOp>(kindOfSum(input, bound), bound);
}

Value ScanBuilder::buildNorm(const Signal &signal) {
  const Value input = shaped(signal.reads[0]);
  const snn::FrameType type = typeOf(signal.shape, ValueKind::Real);
  if (signal.op == Op::Softmax)
    return builder.create<snn::SoftmaxOp>(type, nullptr, input);

  const StringAttr name = uniqueName(signal.node->origin->module, "norm");
  const auto epsilon =
      builder.getF32FloatAttr(static_cast<float>(signal.reads[1].source->node->values[0]));
  const auto parameter = [&](size_t index, StringRef role, std::optional<float> usual = {}) {
    const Read &read = signal.reads[index];
    if (usual && read.source->literal() == usual)
      return Value();
    return parameters.get(*read.source->node, read.shape, name.getValue() + "." + role);
  };
  const Value scale = parameter(2, "weight", 1);
  const Value shift = parameter(3, "bias", 0);
  if (signal.op == Op::LayerNorm)
    return builder.create<snn::LayerNormOp>(type, name, input, scale, shift, epsilon);
  const Value mean = parameter(4, "running_mean");
  const Value variance = parameter(5, "running_var");
  const int64_t axis = signal.numbers[0];
  return builder.create<snn::BatchNormOp>(type, name, input, mean, variance, scale, shift, epsilon,
                                          axis == 0 ? nullptr : builder.getI64IntegerAttr(axis));
}

} // namespace snncc::onnx
