// Rewrites signals in place, so that each keeps its values and its starts.
#include "compiler/import/onnx/roll/Roll.h"

namespace snncc::onnx {
namespace {

void becomeCopy(Signal &signal, Read of) {
  signal.op = Op::Copy;
  signal.reads = {std::move(of)};
}

/// What a read gives, apart from copies and detaching.
struct Stripped {
  const Read *read;
  bool isDetached;

  bool is(Op op) const { return read->delay == 0 && read->source->op == op; }
  bool isSameValue(const Stripped &other) const {
    return read->source == other.read->source && read->delay == other.read->delay;
  }
  Stripped operand(size_t index) const;
};

Stripped strip(const Read &read, bool isDetached = false) {
  const Stripped here{&read, isDetached};
  const Signal &signal = *read.source;
  if ((here.is(Op::Copy) || here.is(Op::Detach)) && signal.reads.size() == 1 &&
      signal.reads[0].size() == signal.size())
    return strip(signal.reads[0], isDetached || here.is(Op::Detach));
  return here;
}

Stripped Stripped::operand(size_t index) const {
  return strip(read->source->reads[index], isDetached);
}

/// Turns `hard + soft - soft` into `hard`, with the gradient of the `soft` that is not detached.
bool cancel(Signal &signal, Stripped hard, Stripped added, Stripped subtracted) {
  const auto isWholeFrame = [&](Stripped term) { return term.read->size() == signal.size(); };
  if (!added.isSameValue(subtracted) || !hard.read->source->range.isWhole || !isWholeFrame(hard) ||
      !isWholeFrame(added) || added.isDetached)
    return false;
  const Read gradient{added.read->source, added.read->delay, signal.shape};
  becomeCopy(signal, {hard.read->source, hard.read->delay, signal.shape});
  if (subtracted.isDetached) {
    signal.op = Op::Detach;
    signal.reads.push_back(gradient);
  }
  return true;
}

/// A surrogate gradient is often a detour that adds a smooth function, and takes it away again.
bool cancelDetour(Signal &signal) {
  if (signal.op != Op::Add && signal.op != Op::Sub)
    return false;
  const Stripped left = strip(signal.reads[0]);
  const Stripped right = strip(signal.reads[1]);
  if (signal.op == Op::Sub)
    return left.is(Op::Add) && (cancel(signal, left.operand(0), left.operand(1), right) ||
                                cancel(signal, left.operand(1), left.operand(0), right));
  const auto cancelIn = [&](Stripped difference, Stripped other) {
    return difference.is(Op::Sub) &&
           (cancel(signal, other, difference.operand(0), difference.operand(1)) ||
            cancel(signal, difference.operand(0), other, difference.operand(1)));
  };
  return cancelIn(left, right) || cancelIn(right, left);
}

/// Returns the operand whose value the signal has, if there is one.
std::optional<Read> unchangedOperand(const Signal &signal) {
  const auto literalAt = [&](size_t index) { return signal.reads[index].source->literal(); };
  if (const std::optional<double> identity = identityOf(signal.op)) {
    if (literalAt(1) == *identity)
      return signal.reads[0];
    if (literalAt(0) == *identity && isCommutative(signal.op))
      return signal.reads[1];
  }
  if (signal.op == Op::Select && literalAt(1) == 1 && literalAt(2) == 0)
    return signal.reads[0];
  if (signal.op >= Op::Floor && signal.op <= Op::Trunc && signal.reads[0].source->range.isWhole)
    return signal.reads[0];
  return std::nullopt;
}

void bypassCopies(Step &step) {
  const auto uses = step.uses();
  for (const Signal *copy : step.signals)
    if (copy->op == Op::Copy && copy->reads[0].size() == copy->size())
      for (const Use &use : uses[copy->index])
        if (use.read->delay == 0)
          *use.read = {copy->reads[0].source, copy->reads[0].delay, use.read->shape};
  step.tidy();
}

bool isRunningTotal(const Signal &signal) {
  const auto isOwnPast = [&](const Read &read) { return read.source == &signal; };
  return signal.op == Op::Add && llvm::any_of(signal.reads, isOwnPast);
}

/// After the loop, a total that is divided by the example's length is a mean at any length.
void divideByElapsed(Step &step, Signal &signal, int64_t steps) {
  if (signal.repeats || (signal.op != Op::Div && signal.op != Op::Mul))
    return;
  const size_t side = signal.op == Op::Mul && signal.reads[0].source->isConstant() ? 0 : 1;
  const auto length = static_cast<float>(steps);
  if (signal.reads[side].source->literal() != (signal.op == Op::Div ? length : 1 / length))
    return;
  // A division further up has made it a mean already.
  const auto isAfterLoop = [](const Signal &user, const Read &) {
    return !user.repeats && (user.reads.size() < 2 || user.reads[1].source->op != Op::Elapsed);
  };
  if (llvm::none_of(step.upstreamOf(signal, isAfterLoop).set_bits(),
                    [&](size_t index) { return isRunningTotal(*step.signals[index]); }))
    return;
  const Read total = signal.reads[1 - side];
  Signal *elapsed = step.add({.op = Op::Elapsed, .shape = {1}, .node = signal.node});
  signal.op = Op::Div;
  signal.reads = {total, {elapsed, 0, {1}}};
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

void simplify(Step &step) {
  for (Signal *signal : step.signals)
    if (const std::optional<Read> same = unchangedOperand(*signal))
      becomeCopy(*signal, *same);
    else
      cancelDetour(*signal);
  step.tidy();
}

void combine(Step &step, Timeline timeline) {
  bypassCopies(step);
  const auto uses = step.uses();
  for (Signal *signal : step.signals) {
    for (const size_t side : {0, 1})
      if (signal->op == Op::Add)
        joinBias(*signal, side, uses);
    if (signal->op == Op::Div)
      joinMean(*signal, uses);
  }
  step.tidy();
  for (Signal *signal : step.signals)
    divideByElapsed(step, *signal, timeline.steps);
  step.tidy();
}

} // namespace snncc::onnx
