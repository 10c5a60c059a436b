#include "compiler/import/nir/Layer.h"

#include "compiler/import/Messages.h"
#include "compiler/import/nir/graph/Dimensions.h"
#include "compiler/import/nir/graph/Sliding.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace snncc::nir {
namespace {

using snn::ValueKind;

/// Returns null where the op's default serves, which keeps the text short.
DenseI64ArrayAttr unlessDefault(Builder &builder, const Shape &numbers, const Shape &byDefault) {
  return numbers == byDefault ? nullptr : builder.getDenseI64ArrayAttr(numbers);
}

DenseI64ArrayAttr paddingOf(Builder &builder, const Sliding &sliding) {
  Shape padding = sliding.paddingBefore;
  if (sliding.paddingAfter != sliding.paddingBefore)
    llvm::append_range(padding, sliding.paddingAfter);
  return unlessDefault(builder, padding, Shape(sliding.kernel.size(), 0));
}

} // namespace

Layer::Layer(const Graph &graph, NodeId id, const Conventions &conventions,
             const NodeShapes &shapes, Builders &builders)
    : graph(graph), node(graph.nodes[id]), conventions(conventions), shapes(shapes),
      outside(builders.outside), inside(builders.inside),
      location(NameLoc::get(inside.getStringAttr(node.name),
                            fileLocation(*inside.getContext(), graph.path))) {}

bool Layer::takesDivisor() const {
  return node.isLinear() || node.windowAxes() > 0 ||
         llvm::is_contained({NodeType::Flatten, NodeType::Delay, NodeType::Identity}, node.type);
}

Signal Layer::build(Signal input) {
  switch (node.type) {
  case NodeType::Input:
  case NodeType::Output:
  case NodeType::Identity:
    return input;
  case NodeType::Linear:
  case NodeType::Affine:
    return {buildLinear(input)};
  case NodeType::Conv1d:
  case NodeType::Conv2d:
    return {buildConv(input)};
  case NodeType::SumPool2d:
  case NodeType::AvgPool2d:
    return buildPool(input);
  case NodeType::Flatten:
    return {buildFlatten(input.frame), input.divisor};
  case NodeType::Delay:
    return {buildDelay(input.frame), input.divisor};
  case NodeType::Scale:
    return {buildScale(input.frame)};
  case NodeType::Threshold:
    return {buildThreshold(input.frame)};
  case NodeType::I:
    return {buildNeuron<snn::IOp>(input.frame)};
  case NodeType::LI:
    return {buildNeuron<snn::LIOp>(input.frame)};
  case NodeType::IF:
    return {buildNeuron<snn::IFOp>(input.frame)};
  case NodeType::LIF:
    return {buildNeuron<snn::LIFOp>(input.frame)};
  case NodeType::CubaLI:
    return {buildNeuron<snn::CubaLIOp>(input.frame)};
  case NodeType::CubaLIF:
    return {buildNeuron<snn::CubaLIFOp>(input.frame)};
  case NodeType::Graph:
    break;
  }
  llvm_unreachable("a wiring holds no nested graph");
}

Value Layer::divide(Signal output) {
  if (output.divisor == 1)
    return output.frame;
  return statelessCell(ValueKind::Real, output.frame, {}, [&](OpBuilder &body, ValueRange sum) {
    const Value divisor = body.create<arith::ConstantOp>(
        location, body.getF32FloatAttr(static_cast<float>(output.divisor)));
    return body.create<arith::DivFOp>(location, sum.front(), divisor);
  });
}

Value Layer::makeStandIn() {
  const ValueKind kind =
      node.type == NodeType::Threshold ? ValueKind::Spikes : snn::outputKindOf(firing());
  return inside.create<UnrealizedConversionCastOp>(location, outputType(kind), ValueRange())
      .getResult(0);
}

snn::FrameType Layer::outputType(ValueKind kind) const {
  return snn::FrameType::get(inside.getContext(), shapes.gives, kind);
}

snn::FiringAttr Layer::firing() const {
  if (!node.isSpiking())
    return nullptr;
  return snn::FiringAttr::get(inside.getContext(), conventions.fire, conventions.reset,
                              conventions.effectiveTiming(), conventions.outputDelay);
}

Node Layer::withFullFields() const { return broadcastFields(node, shapes.gives); }

/// Returns null if there are no values.
Value Layer::parameter(StringRef role, ArrayRef<int64_t> shape, const Values &values) {
  if (values.empty())
    return nullptr;
  const auto type = RankedTensorType::get(shape, outside.getF32Type());
  return outside.create<snn::ParamOp>(location, fmt::format("{}.{}", node.name, role),
                                      DenseElementsAttr::get(type, ArrayRef(values)));
}

Value Layer::reshape(Value frame, ArrayRef<int64_t> shape) {
  const auto type =
      snn::FrameType::get(inside.getContext(), shape, snn::frameTypeOf(frame).getKind());
  if (type == frame.getType())
    return frame;
  return inside.create<snn::ReshapeOp>(location, type, frame);
}

Value Layer::statelessCell(ValueKind kind, Value input, ValueRange parameters, CellBody body) {
  auto cell = inside.create<snn::CellOp>(location, outputType(kind), node.name, input, parameters,
                                         ArrayRef<snn::StateVariable>());
  OpBuilder builder = OpBuilder::atBlockEnd(cell.getBody());
  builder.create<snn::NextOp>(location, body(builder, cell.getBody()->getArguments()),
                              ValueRange());
  return cell;
}

Value Layer::buildLinear(Signal input) {
  const Synapses synapses = discretiseSynapses(graph, node, conventions, input.divisor);
  const Value weights =
      parameter("weight", {shapes.takes.front(), shapes.gives.front()}, synapses.weights);
  const Value bias = parameter("bias", shapes.gives, synapses.bias);
  return inside.create<snn::LinearOp>(location, outputType(ValueKind::Real),
                                      inside.getStringAttr(node.name), input.frame, weights, bias);
}

Value Layer::buildConv(Signal input) {
  const Sliding sliding = slideOver(graph, node, shapes.takes);
  const Synapses synapses = discretiseSynapses(graph, node, conventions, input.divisor);
  const Value weights = parameter("weight", node.fields.at("weight").shape, synapses.weights);
  const Value bias = parameter("bias", shapes.gives.front(), synapses.bias);
  const Shape ones(sliding.kernel.size(), 1);
  return inside.create<snn::ConvOp>(
      location, outputType(ValueKind::Real), inside.getStringAttr(node.name), input.frame, weights,
      bias, unlessDefault(inside, sliding.stride, ones), paddingOf(inside, sliding),
      unlessDefault(inside, sliding.dilation, ones));
}

Signal Layer::buildPool(Signal input) {
  const Sliding sliding = slideOver(graph, node, shapes.takes);
  const ValueKind kind = std::max(snn::frameTypeOf(input.frame).getKind(), ValueKind::Counts);
  const Value sums = inside.create<snn::SumPoolOp>(
      location, outputType(kind), /*name=*/nullptr, input.frame,
      inside.getDenseI64ArrayAttr(sliding.kernel),
      unlessDefault(inside, sliding.stride, sliding.kernel), paddingOf(inside, sliding));
  const int64_t divisor = node.type == NodeType::AvgPool2d ? elementCount(sliding.kernel) : 1;
  return {sums, input.divisor * static_cast<double>(divisor)};
}

Value Layer::buildFlatten(Value input) {
  if (conventions.flattenOrder == FlattenOrder::ChannelsLast && shapes.takes.size() > 1) {
    const auto moved = snn::FrameType::get(inside.getContext(), withChannelsLast(shapes.takes),
                                           snn::frameTypeOf(input).getKind());
    input = inside.create<snn::ChannelsLastOp>(location, moved, input);
  }
  return reshape(input, shapes.gives);
}

Value Layer::buildScale(Value input) {
  const Value scale = parameter("scale", shapes.gives,
                                roundField(graph, withFullFields(), "scale", Infinity::Refused));
  return statelessCell(ValueKind::Real, input, scale, [&](OpBuilder &body, ValueRange arguments) {
    return body.create<arith::MulFOp>(location, arguments[0], arguments[1]);
  });
}

Value Layer::buildThreshold(Value input) {
  const Value level =
      parameter("threshold", shapes.gives,
                roundField(graph, withFullFields(), "threshold", Infinity::Allowed));
  return statelessCell(ValueKind::Spikes, input, level, [&](OpBuilder &body, ValueRange arguments) {
    return body.create<arith::CmpFOp>(location, arith::CmpFPredicate::OGT, arguments[0],
                                      arguments[1]);
  });
}

Value Layer::buildDelay(Value input) {
  const Values steps =
      discretiseDelay(graph, withFullFields(), conventions, elementCount(shapes.gives));
  return inside.create<snn::DelayOp>(location, input.getType(), input,
                                     parameter("steps", shapes.gives, steps),
                                     static_cast<uint64_t>(std::ranges::max(steps)));
}

template <typename NeuronOp> Value Layer::buildNeuron(Value input) {
  snn::Coefficients coefficients;
  for (const auto &[term, values] : discretiseNeuron(graph, withFullFields(), conventions)) {
    // What training can change is a parameter, so that new weights fit the same code.
    const bool isLiteral = term == snn::Coefficient::VMin ||
                           (term == snn::Coefficient::Threshold && areAll(values, 1));
    if (isLiteral)
      coefficients[term] = inside.getF32FloatAttr(values.front());
    else
      coefficients[term] = parameter(stringifyCoefficient(term), shapes.gives, values);
  }
  return inside.create<NeuronOp>(location, node.name, input, coefficients, firing());
}

} // namespace snncc::nir
