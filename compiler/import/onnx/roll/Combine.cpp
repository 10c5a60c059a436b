// Rewrites the signals whose timing is settled into the forms that the dialect is best at.
#include "compiler/import/onnx/roll/Roll.h"

namespace snncc::onnx {
namespace {

/// After the loop, a total that is divided by the example's length is a mean at any length.
/// Returns whether the signal was such a division.
bool divideByElapsed(Step &step, Signal &signal, int64_t steps) {
  if (signal.repeats || (signal.op != Op::Div && signal.op != Op::Mul))
    return false;
  const size_t side = signal.op == Op::Mul && signal.reads[0].source->isConstant() ? 0 : 1;
  const auto length = static_cast<float>(steps);
  if (signal.reads[side].source->literal() != (signal.op == Op::Div ? length : 1 / length))
    return false;
  const Read total = signal.reads[1 - side];
  // A mean or a pool within the frame may happen to have as many terms.
  if ((total.source->op == Op::Sum || total.source->op == Op::SumPool) &&
      total.source->node->origin == signal.node->origin)
    return false;
  // A division further up has made it a mean already.
  const auto isAfterLoop = [](const Signal &user, const Read &) {
    return !user.repeats && (user.reads.size() < 2 || user.reads[1].source->op != Op::Elapsed);
  };
  if (llvm::none_of(step.upstreamOf(signal, isAfterLoop).set_bits(), [&](size_t index) {
        return step.signals[index]->op == Op::Add && step.signals[index]->readsItself();
      }))
    return false;
  Signal *elapsed = step.add({.op = Op::Elapsed, .shape = {1}, .node = signal.node});
  signal.op = Op::Div;
  signal.reads = {total, {elapsed, 0, {1}}};
  return true;
}

/// Returns the signal under a read, if it has that op and nothing else reads it.
const Signal *onlyFor(const Read &read, Op op, ArrayRef<SmallVector<Use, 2>> uses) {
  const Signal *source = read.source;
  return read.delay == 0 && source->op == op && uses[source->index].size() == 1 ? source : nullptr;
}

void takeOver(Signal &signal, const Signal &inner) {
  signal.op = inner.op;
  signal.shape = inner.shape;
  signal.numbers = inner.numbers;
  signal.reads = inner.reads;
}

/// A product of scaled spikes, such as those of an average pool, scales its sums instead. That
/// keeps it exact and sparse.
void scaleAfterProduct(Step &step, Signal &signal) {
  if ((signal.op != Op::MatMul && signal.op != Op::Conv) || signal.reads[0].delay > 0 ||
      !signal.reads[1].source->isConstant())
    return;
  const Signal &scaled = *signal.reads[0].source;
  if (scaled.op != Op::Div && scaled.op != Op::Mul)
    return;
  const size_t side = scaled.op == Op::Mul && scaled.reads[0].source->isConstant() ? 0 : 1;
  const Read &spikes = scaled.reads[1 - side];
  if (!scaled.reads[side].source->literal() || spikes.size() != scaled.size() ||
      !spikes.source->range.isWhole)
    return;

  Signal *sums =
      step.add({.op = signal.op,
                .shape = signal.shape,
                .numbers = signal.numbers,
                .reads = {{spikes.source, spikes.delay, signal.reads[0].shape}, signal.reads[1]},
                .node = signal.node});
  const SmallVector<Read, 2> scaling{{sums, 0, signal.shape}, scaled.reads[side]};
  if (signal.reads.size() == 2) {
    signal.op = scaled.op;
    signal.reads = scaling;
    return;
  }
  Read bias = signal.reads[2];
  bias.shape.resize(signal.shape.size(), 1);
  Signal *unbiased =
      step.add({.op = scaled.op, .shape = signal.shape, .reads = scaling, .node = signal.node});
  signal.op = Op::Add;
  signal.reads = {{unbiased, 0, signal.shape}, bias};
}

void joinBias(Signal &sum, size_t side, ArrayRef<SmallVector<Use, 2>> uses) {
  const Signal *product = onlyFor(sum.reads[side], Op::MatMul, uses);
  const Read bias = sum.reads[1 - side];
  if (product && product->reads.size() == 2 && product->shape.size() == 2 &&
      product->reads[1].source->isConstant() && product->size() == sum.size() &&
      bias.source->isConstant() && bias.size() == product->shape[1] &&
      bias.shape.back() == bias.size()) {
    takeOver(sum, *product);
    sum.reads.push_back(bias);
  }
}

void joinMean(Signal &quotient, ArrayRef<SmallVector<Use, 2>> uses) {
  const Signal *sum = onlyFor(quotient.reads[0], Op::Sum, uses);
  if (sum && sum->size() == quotient.size() &&
      quotient.reads[1].source->literal() == sum->reads[0].size() / sum->size()) {
    takeOver(quotient, *sum);
    quotient.op = Op::Mean;
  }
}

} // namespace

void combine(Step &step, Timeline timeline) {
  for (Signal *signal : llvm::to_vector(step.signals))
    if (divideByElapsed(step, *signal, timeline.steps))
      step.tidy();
  const auto usesOfSums = step.uses();
  for (Signal *signal : step.signals)
    if (signal->op == Op::Div)
      joinMean(*signal, usesOfSums);
  for (Signal *signal : step.signals)
    scaleAfterProduct(step, *signal);
  step.tidy();
  const auto uses = step.uses();
  for (Signal *signal : step.signals)
    for (const size_t side : {0, 1})
      if (signal->op == Op::Add)
        joinBias(*signal, side, uses);
  step.tidy();
}

} // namespace snncc::onnx
