#include "compiler/transforms/Gatherings.h"
#include "compiler/transforms/OnlyScan.h"
#include "compiler/transforms/Parameters.h"
#include "compiler/transforms/Passes.h"
#include "compiler/transforms/SetProbes.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;

namespace snncc {
#define GEN_PASS_DEF_LOWERCONNECTIONS
#include "compiler/transforms/Passes.h.inc"

namespace {

using namespace snn;

ProbeAttr withOrder(ProbeAttr probe, const Order &order) {
  if (order.isRowMajor())
    return probe;
  return ProbeAttr::get(probe.getContext(), probe.getLayer(), probe.getVariable(), probe.getShape(),
                        probe.getNeurons(), probe.getOutput(), probe.getDivisor(),
                        DenseI32ArrayAttr::get(probe.getContext(), order.allPositions()));
}

std::vector<int64_t> wholeSteps(Value delays) {
  const std::vector<float> values = *parameterValues(delays);
  std::vector<int64_t> steps(values.size());
  llvm::transform(values, steps.begin(), [](float delay) { return std::llrint(delay); });
  return steps;
}

template <typename Delaying> LogicalResult checkDelays(Delaying op) {
  const std::vector<float> delays = *parameterValues(op.getSteps());
  const auto bad = llvm::find_if_not(delays, [&](float delay) {
    return std::nearbyint(delay) >= 0 &&
           std::nearbyint(delay) <= static_cast<float>(op.getLongest());
  });
  if (bad == delays.end())
    return success();
  return op.emitOpError("takes delays of 0 to ")
         << op.getLongest() << " steps, but element " << bad - delays.begin() << " of '"
         << op.getSteps().template getDefiningOp<ParamOp>().getName() << "' is " << *bad;
}

/// Rewrites a scan op by op. Each `lower` gives the frame that stands for the op's result.
class ConnectionLowering {
public:
  ConnectionLowering(ScanOp old, ScanOp flat)
      : old(old), flat(flat), builder(flat), convolves(!old.getOps<ConvOp>().empty()) {}

  void run() {
    frames[old.getInputFrames().front()] = {flat.getInputFrames().front(), {}};
    for (const Value carried : old.getCarriedFrames())
      frames[carried] = {
          flat.getBody()->addArgument(flattened(frameTypeOf(carried)), carried.getLoc()),
          usualOrder(carried)};

    for (Operation &op : old.getBody()->without_terminator()) {
      builder.setLoc(op.getLoc());
      FlatFrame result = llvm::TypeSwitch<Operation *, FlatFrame>(&op)
                             .Case<AddOp, CellOp, ChannelsLastOp, ConcatOp, ConvOp, DelayOp,
                                   DelayedLinearOp, LinearOp, ReshapeOp, SliceOp, SumPoolOp>(
                                 [&](auto known) { return lower(known); });
      frames[op.getResult(0)] = std::move(result);
    }

    YieldOp yield = old.getYield();
    const Value output = builder.reordered(frameOf(yield.getOutputs().front()), {});
    builder.create<YieldOp>(output, inUsualOrder(yield.getCarried()));
  }

  /// They stay in the order in which they are stored, since a gather would need a parameter.
  SmallVector<Probe> flatProbes() const {
    return llvm::map_to_vector(probesOf(old), [&](const Probe &probe) {
      const FlatFrame &frame = frameOf(probe.frame);
      return Probe{frame.value, withOrder(probe.description, frame.order)};
    });
  }

private:
  const FlatFrame &frameOf(Value frame) const { return frames.at(frame); }

  /// Convolutions work along the channels, so in their models an image has its channels last.
  Order usualOrder(Value frame) const {
    const FrameType type = frameTypeOf(frame);
    const int64_t channels = type.getShape().front();
    return convolves ? Order::channelsLast(channels, type.getSize() / channels) : Order();
  }

  SmallVector<Value> inUsualOrder(ValueRange values) {
    return llvm::map_to_vector(
        values, [&](Value frame) { return builder.reordered(frameOf(frame), usualOrder(frame)); });
  }

  FlatFrame gather(Value result, const Gathering &gathering) {
    return builder.gather(gathering, frameTypeOf(result), usualOrder(result));
  }

  FlatFrame lower(AddOp add) {
    return {builder.create<AddOp>(inUsualOrder(add.getTerms())), usualOrder(add)};
  }

  FlatFrame lower(CellOp cell) {
    const Order order = usualOrder(cell);
    // A copy that shows a cell's state takes the same operands, and so adds no parameter.
    const auto original = cell->getAttrOfType<StringAttr>(kCopyOfName);
    SmallVector<Value> &operands = cellOperands[original ? original.getValue() : cell.getName()];
    if (operands.empty()) {
      operands = inUsualOrder(cell.getInputs());
      for (const Value param : cell->getOperands().drop_front(operands.size()))
        operands.push_back(builder.perNeuron(param, order));
    }
    Operation *copy = builder.clone(*cell);
    copy->setOperands(operands);
    copy->getResult(0).setType(flattened(cell.getType()));
    return {copy->getResult(0), order};
  }

  FlatFrame lower(ReshapeOp reshape) { return frameOf(reshape.getInput()); }

  FlatFrame lower(ChannelsLastOp op) {
    const FlatFrame &input = frameOf(op.getInput());
    const int64_t channels = op.getType().getShape().back();
    const int64_t pixels = op.getType().getSize() / channels;
    return {input.value, Order(channels * pixels, [&](int64_t index) {
              return input.order[index % channels * pixels + index / channels];
            })};
  }

  FlatFrame lower(SliceOp slice) {
    return gather(slice, slicing(frameOf(slice.getInput()), slice.getFirst()));
  }

  FlatFrame lower(ConcatOp concat) {
    const auto parts =
        llvm::map_to_vector(concat.getParts(), [&](Value part) { return frameOf(part); });
    return gather(concat, concatenating(parts));
  }

  FlatFrame lower(SumPoolOp pool) {
    return gather(pool, pooling(frameOf(pool.getInput()), pool.getWindow()));
  }

  FlatFrame lower(DelayOp delay) {
    return gather(delay, delaying(frameOf(delay.getInput()), wholeSteps(delay.getSteps()),
                                  delay.getLongest()));
  }

  /// An exact sum takes its inputs in any order, so the weights move instead of the frame.
  FlatFrame lower(LinearOp linear) {
    const FlatFrame &input = frameOf(linear.getInput());
    const Order order = input.type().isReal() ? Order() : input.order;
    Value weights = linear.getWeights();
    if (!order.isRowMajor())
      weights =
          builder.parameter(weights, linear.getWeights().getType().getShape(),
                            order.applyTo(*parameterValues(weights), linear.getType().getSize()));
    const Value frame = builder.reordered(input, order);
    return {builder.create<LinearOp>(linear.getType(), linear.getNameAttr(), frame, weights,
                                     linear.getBias()),
            {}};
  }

  FlatFrame lower(DelayedLinearOp linear) {
    const FrameType input = linear.getInput().getType();
    const int64_t longest = linear.getLongest();
    const auto lastSteps =
        FrameType::get(input.getContext(), (longest + 1) * input.getSize(), input.getKind());
    const FlatFrame history =
        builder.gather(recalling(frameOf(linear.getInput()), longest), lastSteps, {});

    const std::vector<float> weights = *parameterValues(linear.getWeights());
    std::vector<float> spread((longest + 1) * weights.size());
    for (const auto [synapse, age] : llvm::enumerate(wholeSteps(linear.getSteps())))
      spread[age * weights.size() + synapse] = weights[synapse];
    const Value matrix = builder.parameter(
        linear.getWeights(), {lastSteps.getSize(), linear.getType().getSize()}, spread);
    return {builder.create<LinearOp>(linear.getType(), linear.getNameAttr(), history.value, matrix,
                                     linear.getBias()),
            {}};
  }

  FlatFrame lower(ConvOp conv) {
    const Window window = conv.getWindow();
    const std::vector<float> weights = *parameterValues(conv.getWeights());
    std::vector<float> matrix(weights.size());
    for (const auto [index, weight] : llvm::enumerate(weights)) {
      const int64_t tap = index % window.taps();
      const int64_t channel = index / window.taps() % window.inputsPerGroup();
      matrix[(tap * window.inputsPerGroup() + channel) * window.outputChannels +
             index / window.depth()] = weight;
    }

    // The model's own input comes channels first, and exact sums can take it so.
    const FlatFrame &input = frameOf(conv.getInput());
    const Order usual = usualOrder(conv.getInput());
    const bool channelsFirst =
        !input.type().isReal() && input.order.isRowMajor() && !usual.isRowMajor();
    const Value frame = channelsFirst ? input.value : builder.reordered(input, usual);
    auto product = builder.create<LinearOp>(
        flattened(conv.getType()), conv.getNameAttr(), frame,
        builder.parameter(conv.getWeights(), {window.depth(), window.outputChannels}, matrix),
        conv.getBias());
    product.setWindowAttr(WindowAttr::get(conv.getContext(), window, channelsFirst));
    return {product, usualOrder(conv)};
  }

  ScanOp old;
  ScanOp flat;
  FlatScan builder;
  bool convolves;
  DenseMap<Value, FlatFrame> frames;
  llvm::StringMap<SmallVector<Value>> cellOperands;
};

LogicalResult checkOp(Operation *op) {
  if (isa<NeuronOpInterface, GatherOp, IntLinearOp, LayerOp, LoopOp>(op))
    return op->emitOpError(
        "cannot be lowered here; run snn-expand-neurons on a source model first");
  for (const Value operand : op->getOperands())
    if (isa<RankedTensorType>(operand.getType()) && failed(expectValue(operand)))
      return failure();
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case<DelayOp, DelayedLinearOp>([](auto delay) { return checkDelays(delay); })
      .Default(success());
}

struct LowerConnections : impl::LowerConnectionsBase<LowerConnections> {
  void runOnOperation() override {
    ModelOp model = getOperation();
    ScanOp old = expectOnlyScan(model);
    if (!old ||
        !llvm::all_of(*old.getBody(), [](Operation &op) { return succeeded(checkOp(&op)); }))
      return signalPassFailure();

    model.getInput().setType(SeqType::of(flattened(model.getInput().getType().getFrameType())));
    model.setOutputType(SeqType::of(flattened(model.getOutputType().getFrameType())));
    auto flat =
        OpBuilder(old).create<ScanOp>(old.getLoc(), model.getOutputType(), model.getInput());
    ConnectionLowering lowering(old, flat);
    lowering.run();
    old.getResult(0).replaceAllUsesWith(flat.getResult(0));
    setProbes(flat, lowering.flatProbes());
    old.erase();
    eraseUnusedParameters(model);
  }
};

} // namespace
} // namespace snncc
