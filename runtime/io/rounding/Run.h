// Takes a specimen through its steps, with nudges, and sees how far it agrees.
#pragma once

#include "runtime/io/rounding/Specimen.h"

namespace snncc::io::rounding {

/// A change of the size of rounding, which is made ahead of each of some steps.
struct Nudge {
  Range steps;
  /// These values of the state grow by `shift`, and by `share` of their size.
  Range values;
  double shift = 0;
  double share = 0;
  /// As for `Specimen::advance`.
  double gain = 0;
};

/// Where a run first differs from the expected values.
struct Departure {
  bool isCloserThan(const Departure &other) const;

  /// The number of steps if it never differs.
  int64_t step;
  /// The sum of the squared errors of that step's values that differ.
  double error = 0;
};

/// A copy goes on from the same point.
class Run {
public:
  explicit Run(Specimen &specimen);

  /// Takes the next step. A nudge's gain comes before `gain`. It fails as the specimen does.
  bool advance(std::span<const Nudge> nudges, double gain = 0);

  /// Whether what the run has just given differs. A channel may be off by its `slack`, if there are
  /// any, or by its tolerance.
  std::optional<Departure> departure(std::span<const double> slack = {}) const;

  /// Runs on for as long as it agrees.
  Departure finish(std::span<const Nudge> nudges, std::span<const double> slack);

  /// How many values of the last frame differ from those that are expected at a step.
  int64_t countDiffering(int64_t expectedStep) const;

  /// The steps that it has taken.
  int64_t steps = 0;
  std::vector<float> state;
  std::vector<float> frame;

private:
  Specimen *specimen;
  std::vector<double> summary;
};

} // namespace snncc::io::rounding
