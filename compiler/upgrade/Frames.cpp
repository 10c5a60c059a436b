#include "compiler/upgrade/Frames.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace snncc::upgrade {
namespace {

using namespace snn;

/// Version 1 ran all scans as one. So a scan's input is the sequence that it reads, and its result
/// is the frame that it yields. Returns null for any other value.
Value aliasOf(Value value) {
  if (auto scan = value.getDefiningOp<ScanOp>())
    return scan.getYield().getOutputs()[cast<OpResult>(value).getResultNumber()];
  const auto argument = dyn_cast<BlockArgument>(value);
  auto scan = argument ? dyn_cast<ScanOp>(argument.getOwner()->getParentOp()) : nullptr;
  if (!scan || scan.getCarrySource(value))
    return nullptr;
  return scan.getInputs()[argument.getArgNumber()];
}

/// Returns null unless the value is a carried frame.
Value carrySourceOf(Value value) {
  auto scan = dyn_cast<ScanOp>(value.getParentBlock()->getParentOp());
  return scan ? scan.getCarrySource(value) : nullptr;
}

/// Returns every frame and sequence, each after those that it needs in the same step.
SmallVector<Value> signalsOf(ModelOp source) {
  SmallVector<Value> signals = {source.getInput()};
  for (ScanOp scan : source.getOps<ScanOp>()) {
    llvm::append_range(signals, scan.getBody()->getArguments());
    for (Operation &op : *scan.getBody())
      llvm::append_range(signals, op.getResults());
    llvm::append_range(signals, scan.getResults());
  }
  return signals;
}

} // namespace

Order::Order(int64_t size, function_ref<int64_t(int64_t)> positionOf) {
  std::vector<int32_t> all(size);
  for (int64_t index = 0; index < size; ++index)
    all[index] = static_cast<int32_t>(positionOf(index));
  if (!llvm::is_sorted(all))
    positions = std::make_shared<const std::vector<int32_t>>(std::move(all));
}

bool Order::operator==(const Order &other) const {
  return positions == other.positions ||
         (positions && other.positions && *positions == *other.positions);
}

SmallVector<Operation *> opsByPlace(ModelOp source) {
  SmallVector<Operation *> ops;
  for (ScanOp scan : source.getOps<ScanOp>())
    llvm::append_range(ops, llvm::make_pointer_range(scan.getBody()->without_terminator()));
  return ops;
}

Frames::Frames(ModelOp source) {
  findLive(source.getBody()->getTerminator()->getOperand(0));
  convolves = llvm::any_of(liveOps, llvm::IsaPred<ConvOp>);

  const SmallVector<Value> signals = signalsOf(source);
  for (const Value signal : signals) {
    const Order order = findOrder(signal);
    orders[signal] = order;
  }
  // Sums can feed themselves through carries, so the bounds rise from zero until they hold.
  for (bool rose = true; rose;) {
    rose = false;
    for (const Value signal : signals) {
      if (!isRead(signal))
        continue;
      const int64_t bound = std::min(findBound(signal), kLargestCountSum);
      rose |= std::exchange(bounds[signal], bound) != bound;
    }
  }
}

Order Frames::usualOrderOf(Value frame) const {
  if (!convolves)
    return {};
  const FrameType type = frameTypeOf(frame);
  const int64_t channels = type.getShape().front();
  const int64_t pixels = type.getSize() / channels;
  const auto channelsLast = [=](int64_t index) {
    return index % pixels * channels + index / pixels;
  };
  return usualOrders.try_emplace(type.getShape(), type.getSize(), channelsLast).first->second;
}

void Frames::findLive(Value output) {
  SmallVector<Value> pending = {output};
  while (!pending.empty()) {
    const Value value = pending.pop_back_val();
    if (!value || !isa<FrameType, SeqType>(value.getType()) || !readFrames.insert(value).second)
      continue;
    Operation *op = value.getDefiningOp();
    if (!op || isa<ScanOp>(op)) {
      pending.append({aliasOf(value), carrySourceOf(value)});
      continue;
    }
    liveOps.insert(op);
    if (auto state = dyn_cast<StateOp>(op))
      liveOps.insert(op = state.getLayer().getDefiningOp());
    llvm::append_range(pending, op->getOperands());
  }
}

Order Frames::findOrder(Value frame) const {
  if (const Value alias = aliasOf(frame))
    return orderOf(alias);
  if (!isa<FrameType>(frame.getType()))
    return {};
  if (auto reshape = frame.getDefiningOp<ReshapeOp>())
    return orderOf(reshape.getInput());
  if (auto moved = frame.getDefiningOp<ChannelsLastOp>()) {
    const Order input = orderOf(moved.getInput());
    const int64_t channels = moved.getType().getShape().back();
    const int64_t pixels = moved.getType().getSize() / channels;
    return {channels * pixels,
            [&](int64_t index) { return input[index % channels * pixels + index / channels]; }};
  }
  return usualOrderOf(frame);
}

int64_t Frames::findBound(Value frame) const {
  if (const Value same = aliasOf(frame) ? aliasOf(frame) : carrySourceOf(frame))
    return boundOf(same);
  const auto sequence = dyn_cast<SeqType>(frame.getType());
  const ValueKind kind = sequence ? sequence.getKind() : frameTypeOf(frame).getKind();
  const int64_t ofKind = kind == ValueKind::Spikes ? 1 : kLargestCount;
  if (sequence || kind == ValueKind::Real)
    return ofKind;

  Operation *op = frame.getDefiningOp();
  int64_t sum = 0;
  int64_t largest = 0;
  for (const Value operand : op->getOperands()) {
    sum += boundOf(operand);
    largest = std::max(largest, boundOf(operand));
  }
  return llvm::TypeSwitch<Operation *, int64_t>(op)
      .Case([&](AddOp) { return sum; })
      .Case([&](SumPoolOp pool) { return pool.getWindow().taps() * largest; })
      .Case<ChannelsLastOp, ConcatOp, DelayOp, ReshapeOp, SliceOp>([&](auto) { return largest; })
      .Default(ofKind);
}

} // namespace snncc::upgrade
