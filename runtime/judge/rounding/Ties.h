// Finds ties: voltages so near their threshold that rounding, or > against >=, decides a spike.
//
// A nudge of a few roundings flips just such spikes, and the state then jumps. So the search needs
// to know neither the thresholds nor the kind of neuron.
#pragma once

#include "runtime/judge/rounding/Spread.h"

#include <functional>

namespace snncc::judge::rounding {

/// A step of a run, in which nudges are tried.
class TrialStep {
public:
  /// Takes the step that led from `before` to `after`. `spread` must not have followed it yet.
  TrialStep(const Specimen &specimen, Run before, Run after, std::span<const Nudge> nudges,
            Scales scales, const Spread &spread);

  const Run &start() const { return before; }

  bool hasTie() const;

  /// Gives `take` the nudges that flip a spike, until it returns false. They move one voltage each,
  /// or else the weights, which reaches neurons that keep no voltage.
  void forEachFlip(const std::function<bool(const Nudge &)> &take) const;

private:
  bool flips(Range values, double direction, double gain = 0) const;
  bool findVoltages(Range values, double direction,
                    const std::function<bool(const Nudge &)> &take) const;

  Run before;
  Run after;
  std::span<const Nudge> nudges;
  Scales scales;
  /// How far each value of the state may be moved. It is zero for all but voltages.
  std::vector<float> widths;
  double smallestJump;
};

/// Returns nudges that each break all ties of the model, or of one layer, the same way.
std::vector<Nudge> steadyNudges(const Specimen &specimen, const Scales &scales);

} // namespace snncc::judge::rounding
