#include "runtime/judge/rounding/Ties.h"

namespace snncc::judge::rounding {
namespace {

/// The error of a long float32 sum, as a share of its size. A wider nudge would also flip spikes
/// that a slightly wrong weight has flipped.
constexpr double kTieWidth = 1e-5;

/// This share is enough to flip a voltage that meets its threshold exactly.
constexpr double kNarrowShare = 4 * kOneRounding;

constexpr std::array kDirections{1.0, -1.0};

} // namespace

TrialStep::TrialStep(const Specimen &specimen, Run before, Run after, std::span<const Nudge> nudges,
                     Scales scales, const Spread &spread)
    : before(std::move(before)), after(std::move(after)), nudges(nudges), scales(std::move(scales)),
      widths(specimen.stateSize()),
      // A jump must stand out from what the nudge itself moves.
      smallestJump(std::clamp(10 * spread.gap(), 100 * kTieWidth, 0.3)) {
  for (size_t part = 0; part < specimen.parts.size(); ++part) {
    const Range values = specimen.parts[part].values;
    for (int64_t at = values.first; specimen.parts[part].isVoltage && at < values.end(); ++at) {
      const double size = std::max<double>(this->scales.ofPart(part), std::abs(start().state[at]));
      if (std::isfinite(size))
        widths[at] = static_cast<float>(std::max(kTieWidth * size, spread.ofState(at)));
    }
  }
}

bool TrialStep::flips(Range values, double direction, double gain) const {
  Run run = before;
  for (int64_t at = values.first; at < values.end(); ++at)
    run.state[at] += static_cast<float>(direction * widths[at]);
  return run.advance(nudges, gain) && scales.gapBetween(run, after) > smallestJump;
}

bool TrialStep::hasTie() const {
  return std::ranges::any_of(kDirections, [&](double direction) {
    return flips({0, std::ssize(widths)}, direction, direction * kTieWidth);
  });
}

/// Halves the range for as long as a tie lies in it.
bool TrialStep::findVoltages(Range values, double direction,
                             const std::function<bool(const Nudge &)> &take) const {
  if (values.count == 0 || !flips(values, direction))
    return true;
  if (const int64_t half = values.count / 2; half > 0)
    return findVoltages({values.first, half}, direction, take) &&
           findVoltages({values.first + half, values.count - half}, direction, take);

  // A neuron that does not leak keeps the nudge, which would decide its later ties too.
  constexpr double kNarrowest = 0x1p-8;
  while (std::abs(direction) > kNarrowest && flips(values, direction / 2))
    direction /= 2;
  return take(
      {.steps = {before.steps, 1}, .values = values, .shift = direction * widths[values.first]});
}

void TrialStep::forEachFlip(const std::function<bool(const Nudge &)> &take) const {
  for (const double direction : kDirections) {
    if (!findVoltages({0, std::ssize(widths)}, direction, take))
      return;
    const double narrow = direction * kNarrowShare;
    const double gain = flips({}, 0, narrow) ? narrow : direction * kTieWidth;
    if (flips({}, 0, gain) && !take({.steps = {before.steps, 1}, .gain = gain}))
      return;
  }
}

std::vector<Nudge> steadyNudges(const Specimen &specimen, const Scales &scales) {
  const Range always{0, specimen.steps};
  std::vector<Nudge> nudges;
  for (const double direction : kDirections) {
    // These add up from step to step, so they must be narrow.
    const double share = direction * kNarrowShare;
    nudges.push_back({.steps = always, .gain = share});
    for (size_t part = 0; part < specimen.parts.size(); ++part)
      if (specimen.parts[part].isVoltage)
        nudges.push_back({.steps = always,
                          .values = specimen.parts[part].values,
                          .shift = share * scales.ofPart(part),
                          .share = share});
  }
  return nudges;
}

} // namespace snncc::judge::rounding
