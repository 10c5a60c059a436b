#include "runtime/judge/rounding/Spread.h"

namespace snncc::judge::rounding {
namespace {

/// A framework's state may drift this many times as far as the furthest shadow's. Its outputs get
/// more room, since each of their values must fit.
constexpr double kStateMargin = 4;
constexpr double kOutputMargin = 16;

/// Returns 1 or -1, the same on every run.
double randomSign(uint64_t step, uint64_t index) {
  const uint64_t mixed = ((step << 32) + index + 1) * 0x9e3779b97f4a7c15;
  return ((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9) >> 63 ? 1 : -1;
}

/// Calls `visit(layer, isReal, values...)` for each state part and then each output, with its
/// values in each of the runs.
void forEachLayer(const Specimen &specimen, auto visit, const auto &...runs) {
  size_t layer = 0;
  for (const StatePart &part : specimen.parts)
    visit(layer++, part.isReal,
          std::span(runs.state).subspan(part.values.first, part.values.count)...);
  for (const Output &output : specimen.outputs)
    visit(layer++, output.isReal,
          std::span(runs.frame).subspan(output.values.first, output.values.count)...);
}

float finiteOrZero(float value) { return std::isfinite(value) ? value : 0; }

/// A gap that opens at once is a flipped spike, unless it is moderate and opens for errors of
/// either sign: then a deep network has amplified them within the step.
bool isJump(double gap, double previousGap, double twinsGap) {
  constexpr double kSmallest = 0.003;
  constexpr double kCertain = 0.3;
  constexpr double kLeap = 100;
  return gap > kSmallest && gap > kLeap * previousGap && (gap > kCertain || gap > kLeap * twinsGap);
}

} // namespace

Scales::Scales(const Specimen &specimen)
    : specimen(&specimen), typical(specimen.parts.size() + specimen.outputs.size()) {}

/// Negative voltages are left out, since no threshold bounds them.
void Scales::include(const Run &run) {
  const auto visit = [&](size_t layer, bool /*isReal*/, std::span<const float> values) {
    double sum = 0;
    double count = 0;
    for (const float value : values) {
      sum += value > 0 ? value : 0;
      count += value > 0;
    }
    typical[layer] = std::clamp(sum / std::max(count, 1.0), typical[layer], 1.0);
  };
  forEachLayer(*specimen, visit, run);
}

double Scales::gapBetween(const Run &first, const Run &second) const {
  double gap = 0;
  const auto visit = [&](size_t layer, bool isReal, std::span<const float> a,
                         std::span<const float> b) {
    for (size_t at = 0; at < a.size(); ++at) {
      if (a[at] == b[at])
        continue;
      const double size =
          std::max<double>(typical[layer], std::max(std::abs(a[at]), std::abs(b[at])));
      // Values that are not finite give a NaN here, which `max` passes over.
      gap = std::max(gap, isReal ? std::abs(a[at] - b[at]) / size : 1);
    }
  };
  forEachLayer(*specimen, visit, first, second);
  return gap;
}

Spread::Spread(const Specimen &specimen) : specimen(specimen), slack(specimen.frameSize()) {
  for (Shadow &shadow : shadows)
    shadow.offsets.resize(specimen.stateSize());
}

Run Spread::shaken(const Run &before, size_t shadow, std::span<const Nudge> nudges) const {
  const double error = shadow % 2 == 0 ? kOneRounding : -kOneRounding;
  const uint64_t seed = shadow < 2 ? 0 : before.steps + 1;
  Run run = before;
  for (const StatePart &part : specimen.parts)
    for (int64_t at = part.values.first; part.isReal && at < part.values.end(); ++at)
      // Whole numbers are exact, and a cell may keep flags and counters in them.
      if (const float value = run.state[at]; value != std::floor(value))
        run.state[at] = static_cast<float>((value + shadows[shadow].offsets[at]) *
                                           (1 + error * randomSign(seed, at)));
  return run.advance(nudges, error * randomSign(seed, run.state.size())) ? run : before;
}

void Spread::follow(const Run &before, const Run &after, std::span<const Nudge> nudges,
                    const Scales &scales) {
  std::vector<double> drift(slack.size());
  for (size_t pair = 0; pair < shadows.size(); pair += 2) {
    const std::array twins{shaken(before, pair, nudges), shaken(before, pair + 1, nudges)};
    const std::array gaps{scales.gapBetween(after, twins[0]), scales.gapBetween(after, twins[1])};
    for (size_t side = 0; side < twins.size(); ++side) {
      Shadow &shadow = shadows[pair + side];
      const Run &run = twins[side];
      if (run.steps != after.steps || isJump(gaps[side], shadow.gap, gaps[1 - side]))
        continue;
      shadow.gap = gaps[side];
      for (size_t at = 0; at < run.state.size(); ++at)
        shadow.offsets[at] = finiteOrZero(run.state[at] - after.state[at]);
      for (size_t at = 0; at < drift.size(); ++at)
        drift[at] = std::max(
            drift[at], kOutputMargin * std::abs(finiteOrZero(run.frame[at] - after.frame[at])));
    }
  }
  for (size_t at = 0; at < slack.size(); ++at)
    if (specimen.readout == SNNCC_READOUT_SUM)
      slack[at] += drift[at];
    else if (specimen.readout == SNNCC_READOUT_MEAN)
      slack[at] += drift[at] / static_cast<double>(specimen.steps);
    else
      slack[at] = std::max(slack[at], drift[at]);
}

double Spread::ofState(int64_t index) const {
  float furthest = 0;
  for (const Shadow &shadow : shadows)
    furthest = std::max(furthest, std::abs(shadow.offsets[index]));
  return kStateMargin * furthest;
}

double Spread::gap() const {
  return kStateMargin * std::ranges::max_element(shadows, {}, &Shadow::gap)->gap;
}

} // namespace snncc::judge::rounding
