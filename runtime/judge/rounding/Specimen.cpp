#include "runtime/judge/rounding/Specimen.h"

namespace snncc::judge::rounding {
namespace {

double summarise(snncc_readout readout, double soFar, double value) {
  if (readout == SNNCC_READOUT_MAX)
    return value > soFar || std::isnan(value) ? value : soFar;
  return readout == SNNCC_READOUT_LAST ? value : soFar + value;
}

/// Calls `visit(channel, error)` for each value that is beyond its tolerance.
void forEachDifference(Specimen &specimen, std::span<const float> actual, int64_t step,
                       auto visit) {
  const std::span<const double> expected = specimen.expectedAt(step);
  for (const Output &output : specimen.outputs)
    for (int64_t at = output.values.first; at < output.values.end(); ++at)
      if (actual[at] != expected[at])
        if (const double error = errorBetween(actual[at], expected[at]);
            error > output.bound.at(expected[at]))
          visit(at, error);
}

} // namespace

bool Departure::isCloserThan(const Departure &other) const {
  constexpr double kLargestRemainder = 0.99;
  return step > other.step || (step == other.step && error < kLargestRemainder * other.error);
}

Run::Run(Specimen &specimen)
    : state(specimen.stateSize()), frame(specimen.frameSize()), specimen(&specimen) {}

bool Run::advance(std::span<const Nudge> nudges, double gain) {
  for (const Nudge &nudge : nudges) {
    if (steps < nudge.steps.first || steps >= nudge.steps.end())
      continue;
    gain = nudge.gain != 0 ? nudge.gain : gain;
    for (float &value : std::span(state).subspan(nudge.values.first, nudge.values.count))
      if (std::isfinite(value))
        value = static_cast<float>(value + nudge.shift + nudge.share * std::abs(value));
  }
  if (!specimen->advance(steps++, gain, state, frame))
    return false;
  if (const std::optional<snncc_readout> readout = specimen->readout) {
    summary.resize(frame.size());
    for (size_t at = 0; at < frame.size(); ++at)
      summary[at] = steps == 1 ? frame[at] : summarise(*readout, summary[at], frame[at]);
  }
  return true;
}

std::optional<Departure> Run::departure(std::span<const double> slack) const {
  std::optional<Departure> found;
  double mostSlack = std::numeric_limits<double>::max();
  const auto add = [&](int64_t channel, double error) {
    if (slack.empty() || error > std::min(slack[channel], mostSlack))
      found = {steps - 1, (found ? found->error : 0) + error * error};
  };
  if (!specimen->readout) {
    forEachDifference(*specimen, frame, steps - 1, add);
  } else if (steps == specimen->steps) {
    const auto divisor = static_cast<double>(specimen->readout == SNNCC_READOUT_MEAN ? steps : 1);
    std::vector<float> readout(summary.size());
    for (size_t at = 0; at < readout.size(); ++at)
      readout[at] = static_cast<float>(summary[at] / divisor);
    // Where rounding swamps a readout it would hide any fault, which the early steps would show.
    mostSlack = closeness(specimen->expectedAt(0));
    forEachDifference(*specimen, readout, 0, add);
  }
  return found;
}

Departure Run::finish(std::span<const Nudge> nudges, std::span<const double> slack) {
  while (steps < specimen->steps) {
    if (!advance(nudges))
      return {steps - 1, std::numeric_limits<double>::infinity()};
    if (const std::optional<Departure> found = departure(slack))
      return *found;
  }
  return {steps};
}

int64_t Run::countDiffering(int64_t expectedStep) const {
  int64_t count = 0;
  forEachDifference(*specimen, frame, expectedStep, [&](int64_t, double) { ++count; });
  return count;
}

} // namespace snncc::judge::rounding
