// Proves that signals are spikes or counts, by arithmetic on intervals.
#include "compiler/import/onnx/roll/Roll.h"

#include <numeric>

namespace snncc::onnx {
namespace {

constexpr Range kAnything{-INFINITY, INFINITY, false};
constexpr Range kTruth{0, 1};

Range join(const Range &a, const Range &b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high), a.isWhole && b.isWhole};
}

/// A parameter's present values say nothing, because another weight file may replace them.
Range rangeOf(const Node &constant) {
  const std::optional<float> value = constant.literal();
  if (!value || !std::isfinite(*value))
    return kAnything;
  return {*value, *value, *value == std::trunc(*value)};
}

Range negated(const Range &a) { return {-a.high, -a.low, a.isWhole}; }
Range sum(const Range &a, const Range &b) {
  return {a.low + b.low, a.high + b.high, a.isWhole && b.isWhole};
}

Range product(const Range &a, const Range &b) {
  Range result{.isWhole = a.isWhole && b.isWhole};
  for (const double x : {a.low, a.high})
    for (const double y : {b.low, b.high}) {
      const double corner = x == 0 || y == 0 ? 0 : x * y;
      result = join(result, {corner, corner});
    }
  return result;
}

Range magnitude(const Range &a) {
  return {std::max({a.low, -a.high, 0.0}), std::max(a.high, -a.low), a.isWhole};
}

/// The ends are widened to whole numbers, which leaves room for any rounding on the way.
Range rounded(const Range &a) { return {std::floor(a.low), std::ceil(a.high)}; }

Range rangeFrom(const Signal &signal, ArrayRef<Range> x) {
  if (isRounding(signal.op))
    return rounded(x[0]);
  if (signal.op == Op::Greater && x[0].high <= x[1].low)
    return {0, 0};
  if (signal.op >= Op::Greater && signal.op <= Op::Xor)
    return kTruth;
  const auto terms = [&] {
    return static_cast<double>(signal.reads[0].size()) / static_cast<double>(signal.size());
  };
  switch (signal.op) {
  case Op::Copy:
  case Op::Detach:
  case Op::Permute:
  case Op::Slice:
  case Op::MaxPool:
  case Op::Largest:
    return x[0];
  case Op::Concat:
    return std::accumulate(x.begin(), x.end(), Range(), join);
  case Op::Select:
    return x[0].high == 0 ? x[2] : x[0].low == 1 ? x[1] : join(x[1], x[2]);
  case Op::Neg:
    return negated(x[0]);
  case Op::Abs:
    return magnitude(x[0]);
  case Op::Add:
    return sum(x[0], x[1]);
  case Op::Sub:
    return sum(x[0], negated(x[1]));
  case Op::Mul:
    return product(x[0], x[1]);
  case Op::Div:
    return x[1].low > 0 ? product(x[0], {1 / x[1].high, 1 / x[1].low, false}) : kAnything;
  case Op::Max:
    return {std::max(x[0].low, x[1].low), std::max(x[0].high, x[1].high), join(x[0], x[1]).isWhole};
  case Op::Min:
    return {std::min(x[0].low, x[1].low), std::min(x[0].high, x[1].high), join(x[0], x[1]).isWhole};
  case Op::Sigmoid:
    return {0, 1, false};
  case Op::Sum:
    return product(x[0], {terms(), terms()});
  case Op::SumPool:
    return product(x[0],
                   {0, static_cast<double>(sizeOf(Sliding::fromNumbers(signal.numbers).kernel))});
  default:
    return kAnything;
  }
}

/// Returns a signal's range while another one is above zero.
Range rangeIfPositive(const Read &read, const Read &positive, int depth = 6) {
  const Signal &signal = *read.source;
  if (&signal == positive.source && read.delay == positive.delay)
    return {0, signal.range.high, signal.range.isWhole};
  if (depth == 0 || read.delay > 0 || !isElementwise(signal.op) || signal.size() != positive.size())
    return signal.range;
  const auto operands = llvm::map_to_vector(signal.reads, [&](const Read &operand) {
    return rangeIfPositive(operand, positive, depth - 1);
  });
  return rangeFrom(signal, operands);
}

/// Returns `v` if the read is `v > 0`.
const Read *testedForPositive(const Read &read) {
  const Signal &test = *read.source;
  const bool compares = test.op == Op::Greater || test.op == Op::GreaterOrEqual;
  return compares && read.delay == 0 && test.reads[1].source->literal() >= 0 ? &test.reads[0]
                                                                             : nullptr;
}

Range rangeNow(const Signal &signal) {
  auto operands =
      llvm::map_to_vector(signal.reads, [](const Read &read) { return read.source->range; });
  if (llvm::any_of(operands, [](const Range &range) { return range.low > range.high; }))
    return {};
  // A neuron that fires several times in a step is written `(v > 0) * trunc(v / threshold)`.
  if (signal.op == Op::Mul || signal.op == Op::Select)
    for (const size_t side : llvm::seq(signal.op == Op::Mul ? 2 : 1))
      if (const Read *positive = testedForPositive(signal.reads[side]);
          positive && positive->size() == signal.size())
        operands[1 - side] = rangeIfPositive(signal.reads[1 - side], *positive);
  return rangeFrom(signal, operands);
}

/// Whether the signal counts a neuron's spikes: it comes of rounding, and it resets its own source.
bool isSpikeCount(const Step &step, const Signal &signal) {
  const auto staysWhole = [](const Signal &user, const Read &read) {
    return read.delay == 0 && user.range.isWhole && isElementwise(user.op) && !isRounding(user.op);
  };
  const llvm::BitVector sources = step.upstreamOf(signal, staysWhole);
  const auto resets = [&](const Signal *rounding) {
    const auto withinNeuron = [](const Signal &user, const Read &) {
      return isElementwise(user.op);
    };
    return isRounding(rounding->op) && (rounding == &signal || sources[rounding->index]) &&
           step.upstreamOf(*rounding, withinNeuron)[signal.index];
  };
  return llvm::any_of(step.signals, resets);
}

void settle(Step &step, const llvm::BitVector &spikeCounts) {
  // An end that still moves after these rounds is taken to have no limit.
  constexpr int kExactRounds = 4;
  for (Signal *signal : step.signals)
    if (signal->op != Op::Input) {
      signal->range = signal->isConstant() ? rangeOf(*signal->node) : Range();
      for (const Node *start : llvm::make_second_range(signal->starts))
        signal->range = join(signal->range, rangeOf(*start));
    }
  for (int round = 0, changes = 1; std::exchange(changes, 0) > 0; ++round)
    for (Signal *signal : step.signals) {
      const Range before = signal->range;
      Range range = signal->op == Op::Input || signal->isConstant()
                        ? before
                        : join(before, signal->op == Op::Elapsed ? kAnything : rangeNow(*signal));
      if (round >= kExactRounds && range.low < before.low)
        range.low = range.low >= 0 ? 0 : -INFINITY;
      if (round >= kExactRounds && range.high > before.high)
        range.high = range.high <= 1 ? 1 : INFINITY;
      if (spikeCounts[signal->index])
        range.high = std::min<double>(range.high, snn::kLargestCount);
      changes += range != before;
      signal->range = range;
    }
}

} // namespace

void inferRanges(Step &step, snn::ValueKind input) {
  for (Signal *signal : step.signals)
    if (signal->op == Op::Input) {
      signal->range = input == snn::ValueKind::Real     ? kAnything
                      : input == snn::ValueKind::Spikes ? kTruth
                                                        : Range{0, snn::kLargestCount};
      for (const Node *start : llvm::make_second_range(signal->starts))
        signal->range = join(signal->range, rangeOf(*start));
    }
  llvm::BitVector spikeCounts(step.signals.size());
  settle(step, spikeCounts);

  // Nothing bounds how often a neuron fires, so the program checks that, as for built-in neurons.
  for (const Signal *signal : step.signals)
    if (const Range &range = signal->range;
        range.isWhole && range.low >= 0 && range.high == INFINITY && isSpikeCount(step, *signal))
      spikeCounts.set(signal->index);
  if (spikeCounts.any())
    settle(step, spikeCounts);
}

} // namespace snncc::onnx
