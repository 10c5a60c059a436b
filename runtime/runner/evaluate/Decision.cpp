#include "runtime/runner/evaluate/Decision.h"

#include "runtime/judge/Rules.h"
#include "runtime/judge/Softmax.h"
#include "runtime/runner/evaluate/ClassNames.h"
#include "runtime/support/Text.h"

#include <numeric>

namespace snncc::runner {
namespace {

void checkHasOneOutput(std::string_view option) {
  if (hasSeveralOutputs())
    throw Error(option, "the model has several outputs, so it has no classes", "leave it out");
}

Readout chooseSummary(std::optional<Readout> given) {
  const auto ofSession = static_cast<Readout>(summaryFor(given));
  if (given == Readout::SoftmaxSum)
    checkHasOneOutput("--readout softmax-sum");
  return given == Readout::FirstSpike || given == Readout::SoftmaxSum ? *given : ofSession;
}

} // namespace

Decision::Decision(const DecisionOptions &options, std::optional<Readout> given)
    : summary(chooseSummary(given)), groupSize(options.vote.value_or(1)),
      frame(outputElements() / groupSize) {
  if (options.vote)
    checkHasOneOutput("--vote");
  if (outputElements() % groupSize != 0)
    throw Error("--vote",
                fmt::format("the model has {}, which cannot be split into groups of {}",
                            counted(outputElements(), "output"), groupSize),
                "give the number of consecutive outputs that make one class");
  if (!options.classNames)
    return;
  checkHasOneOutput("--classes");
  if (!hasClasses())
    throw Error("--classes", "the output is one value, so it has no classes", "leave it out");
  names = readClassNames(*options.classNames, width());
}

Port Decision::port() const {
  Port voted = outputPort();
  if (groupSize == 1)
    return voted;
  const auto shrink = [&](Port &array) {
    array.kind = ValueKind::Real;
    array.shape = {width()};
  };
  shrink(voted);
  std::ranges::for_each(voted.parts, shrink);
  return voted;
}

std::span<double> Decision::vote(std::span<const float> output) {
  const float *group = output.data();
  for (double &mean : frame) {
    mean = std::accumulate(group + 1, group + groupSize, double{*group}) /
           static_cast<double>(groupSize);
    group += groupSize;
  }
  return frame;
}

void Decision::tally(std::span<double> running, std::span<const float> output, int64_t step) {
  const std::span<double> values = vote(output);
  if (step == 0)
    std::ranges::fill(running, summary == Readout::FirstSpike ? INFINITY
                               : summary == Readout::Max      ? -INFINITY
                                                              : 0);
  const auto combine = [&](auto next) {
    std::ranges::transform(running, values, running.begin(), next);
  };
  switch (summary) {
  case Readout::FirstSpike:
    return combine([now = static_cast<double>(step)](double first, double value) {
      return value > 0 ? std::min(first, now) : first;
    });
  case Readout::Max:
    return combine([](double largest, double value) {
      return value > largest || std::isnan(value) ? value : largest;
    });
  case Readout::Last:
    return combine([](double, double value) { return value; });
  case Readout::SoftmaxSum:
    judge::applySoftmax(values);
    [[fallthrough]];
  default:
    return combine(std::plus());
  }
}

std::vector<float> Decision::finish(std::span<const double> running, int64_t steps) const {
  const auto divisor = static_cast<double>(summary == Readout::Mean ? steps : 1);
  std::vector<float> values(running.size());
  std::ranges::transform(running, values.begin(),
                         [&](double value) { return roundOutput(value / divisor); });
  return values;
}

std::optional<int64_t> Decision::classOf(std::span<const float> values) const {
  if (summary != Readout::FirstSpike)
    return judge::classOf(values);
  std::vector<float> earliness(values.size());
  std::ranges::transform(values, earliness.begin(), std::negate());
  return judge::classOf(earliness);
}

float roundOutput(double value) {
  return std::isnan(value) ? std::numeric_limits<float>::quiet_NaN() : static_cast<float>(value);
}

} // namespace snncc::runner
