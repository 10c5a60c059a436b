// Tests by experiment whether a sample differs from its expected values by rounding alone.
//
// It does if the whole sample can be reproduced by flipping spikes at ties, to within the tolerance
// or the distance to which rounding errors have grown. Mending the first difference alone would not
// do: a large network has so many ties that one of them often does that by chance.
#include "runtime/judge/rounding/Specimen.h"

#include "runtime/judge/rounding/Ties.h"
#include "runtime/support/Text.h"

#include <deque>

namespace snncc::judge::rounding {
namespace {

/// The most flips that are tried against one difference.
constexpr int64_t kMostTrials = 512;
/// Each walk adds a flip or two. This bounds the search where ties are too many to untangle.
constexpr int64_t kMostWalks = 256;
/// Rounding flips at most this many spikes in a sample. A wrong firing rule flips more.
constexpr size_t kFewFlips = 3;

/// A walk follows a run up to the first difference that grown rounding errors do not explain.
struct Walk {
  Walk(Specimen &specimen, std::span<const Nudge> nudges);

  Departure departure;
  bool hasGrown = false;
  Scales scales;
  Spread spread;
  /// The latest steps that have a tie, as many as fit in memory.
  std::deque<TrialStep> ties;
};

Walk::Walk(Specimen &specimen, std::span<const Nudge> nudges)
    : departure{specimen.steps}, scales(specimen), spread(specimen) {
  constexpr int64_t kMostKeptValues = 1 << 24;
  const int64_t mostTies = std::clamp<int64_t>(
      kMostKeptValues / (specimen.stateSize() + specimen.frameSize()), 1, kMostTrials);
  for (Run run(specimen); run.steps < specimen.steps;) {
    const Run before = run;
    if (!run.advance(nudges)) {
      departure = {before.steps, std::numeric_limits<double>::infinity()};
      return;
    }
    scales.include(run);
    if (TrialStep step(specimen, before, run, nudges, scales, spread); step.hasTie())
      ties.push_back(std::move(step));
    if (std::ssize(ties) > mostTies)
      ties.pop_front();
    spread.follow(before, run, nudges, scales);
    if (const std::optional<Departure> found = run.departure(spread.ofOutputs())) {
      departure = *found;
      return;
    }
    hasGrown |= run.departure().has_value();
  }
}

/// Flips one tie after another. It follows the flip with which the run agrees for longest, and goes
/// back to the next best if that leads nowhere.
class Search {
public:
  explicit Search(Specimen &specimen) : specimen(specimen) {}

  /// `reached` is where the run departed before the last nudges.
  std::optional<Explanation> extend(const Departure &reached) {
    // A readout has so few values that enough flips would fit any.
    if (--walksLeft < 0 || (specimen.readout && nudges.size() > kFewFlips))
      return std::nullopt;
    std::vector<Trial> trials;
    Departure departure{};
    {
      // A walk holds many states, so it ends before the next begins.
      const Walk walk(specimen, nudges);
      departure = walk.departure;
      if (isEnd(departure))
        return conclude(walk);
      if (departure.isCloserThan(reached))
        trials = closerTrials(walk);
    }
    for (const Trial &trial : trials) {
      const size_t count = nudges.size();
      nudges.insert(nudges.end(), trial.nudges.begin(), trial.nudges.end());
      if (std::optional<Explanation> found = extend(departure))
        return found;
      // A single value that differs is all that a tie must account for.
      if (count == 0 && trial.departure.step > departure.step && differsInAtMost(1))
        return Explanation{.tie = describe(nudges.front())};
      nudges.resize(count);
    }
    return std::nullopt;
  }

private:
  struct Trial {
    std::vector<Nudge> nudges;
    Departure departure;
  };

  bool isEnd(const Departure &departure) const { return departure.step == specimen.steps; }

  Trial attempt(Run start, std::vector<Nudge> added, const Walk &walk) const {
    std::vector<Nudge> all = nudges;
    all.insert(all.end(), added.begin(), added.end());
    return {std::move(added), start.finish(all, walk.spread.ofOutputs())};
  }

  /// Returns the few further nudges that bring the run closest, the best first.
  std::vector<Trial> closerTrials(const Walk &walk) const {
    std::vector<Trial> best;
    const auto keep = [&](Trial trial) {
      if (!trial.departure.isCloserThan(walk.departure))
        return;
      const auto worse = std::ranges::find_if(
          best, [&](const Trial &other) { return trial.departure.isCloserThan(other.departure); });
      best.insert(worse, std::move(trial));
      best.resize(std::min<size_t>(best.size(), specimen.readout ? 1 : 3));
    };
    const auto isMended = [&] {
      return !best.empty() && best[0].departure.step > walk.departure.step;
    };
    const auto isDone = [&] { return !best.empty() && isEnd(best[0].departure); };

    // The latest ties are the likeliest.
    constexpr int64_t kTrialsAfterSuccess = 32;
    int64_t trialsLeft = kMostTrials;
    std::vector<std::pair<const Run *, Nudge>> flips;
    for (auto step = walk.ties.rbegin(); step != walk.ties.rend() && trialsLeft > 0; ++step)
      step->forEachFlip([&](const Nudge &nudge) {
        flips.emplace_back(&step->start(), nudge);
        keep(attempt(step->start(), {nudge}, walk));
        if (isMended())
          trialsLeft = isDone() ? 0 : std::min(trialsLeft, kTrialsAfterSuccess);
        return --trialsLeft > 0;
      });

    if (nudges.empty() && !flips.empty() && !isDone())
      for (const Nudge &steady : steadyNudges(specimen, walk.scales))
        if (Trial trial = attempt(Run(specimen), {steady}, walk); isEnd(trial.departure))
          return {std::move(trial)};

    // Two flips may show in the same step.
    constexpr size_t kMostPaired = 16;
    flips.resize(specimen.readout ? 0 : std::min(flips.size(), kMostPaired));
    for (size_t early = 1; early < flips.size(); ++early)
      for (size_t late = 0; late < early && !isMended(); ++late)
        keep(attempt(*flips[early].first, {flips[early].second, flips[late].second}, walk));
    return best;
  }

  bool differsInAtMost(int64_t values) const {
    int64_t count = 0;
    for (Run run(specimen); count <= values && run.steps < specimen.steps && run.advance({});)
      count += run.countDiffering(run.steps - 1);
    return count <= values;
  }

  /// Whether the expected values are ours, with `expectedStep` for each of our steps.
  bool agreesWhenMoved(auto expectedStep) const {
    for (Run run(specimen); run.steps < specimen.steps;) {
      const int64_t step = expectedStep(run.steps);
      if (!run.advance({}) || (step >= 0 && step < specimen.steps && run.countDiffering(step) > 0))
        return false;
    }
    return true;
  }

  bool isShiftedOrReversed() const {
    const int64_t longest = std::min(kLongestShift, specimen.steps / 3);
    for (int64_t shift = -longest; shift <= longest; ++shift)
      if (shift != 0 && agreesWhenMoved([&](int64_t step) { return step + shift; }))
        return true;
    return agreesWhenMoved([&](int64_t step) { return specimen.steps - 1 - step; });
  }

  std::optional<Explanation> conclude(const Walk &walk) const {
    // A neuron that meets its threshold exactly, every time, can be delayed by ties alone. But one
    // spike that a tie has moved is no shifted sequence.
    const bool isSteady = !nudges.empty() && nudges.front().steps.count > 1;
    const bool isOneTie = !isSteady && nudges.size() == 1;
    if (!specimen.readout && isShiftedOrReversed() && !differsInAtMost(isOneTie ? 2 : 1))
      return std::nullopt;
    const bool areCounts =
        specimen.readout && !std::ranges::all_of(specimen.outputs, &Output::isReal);
    const auto firstStep = [](const Nudge &nudge) { return nudge.steps.first; };
    return Explanation{.hasGrown = walk.hasGrown,
                       .isConclusive = !isSteady && nudges.size() <= kFewFlips && !areCounts,
                       .tie =
                           nudges.empty() ? "" : describe(std::ranges::min(nudges, {}, firstStep))};
  }

  std::string describe(const Nudge &nudge) const {
    const auto part = std::ranges::find_if(specimen.parts, [&](const StatePart &candidate) {
      return nudge.values.first < candidate.values.end();
    });
    return fmt::format("{}{}", nudge.values.count > 0 ? part->description : "a neuron's input",
                       nudge.steps.count == 1 ? fmt::format(" at step {}", nudge.steps.first)
                                              : ", the same way in every step");
  }

  Specimen &specimen;
  std::vector<Nudge> nudges;
  int64_t walksLeft = kMostWalks;
};

} // namespace

std::optional<Explanation> explain(Specimen &specimen) {
  return Search(specimen).extend({.step = -1});
}

} // namespace snncc::judge::rounding
