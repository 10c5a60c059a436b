// Defines what the experiments on rounding work with: a specimen, nudges, and runs.
#pragma once

#include "runtime/formats/array/Sequences.h"
#include "runtime/include/snncc.h"
#include "runtime/judge/Rules.h"

namespace snncc::judge::rounding {

/// Some values that the model keeps from step to step, such as one layer's voltages.
struct StatePart {
  std::string description;
  Range values;
  /// Values that are not real are spikes or counts.
  bool isReal;
  bool isVoltage;
};

/// A layer whose values are expected.
struct Output {
  /// The range lies within a frame, which is one step of all outputs.
  Range values;
  bool isReal;
  Bound bound;
};

/// A specimen is a model with one sample's input, and the values that are expected for it.
class Specimen {
public:
  virtual ~Specimen() = default;

  /// Takes `state` through a step, and fills `frame`. Step 0 starts from rest, whatever `state`
  /// holds. The weights are scaled by 1 + `gain`. Returns false if a count leaves its range.
  virtual bool advance(int64_t step, double gain, std::span<float> state,
                       std::span<float> frame) = 0;

  /// A readout is step 0. The result lasts until the next call.
  virtual std::span<const double> expectedAt(int64_t step) = 0;

  int64_t stateSize() const { return parts.empty() ? 0 : parts.back().values.end(); }
  int64_t frameSize() const { return outputs.back().values.end(); }

  int64_t steps = 0;
  /// Without a readout, there are expected values for every step.
  std::optional<snncc_readout> readout;
  /// Both are in the order of their values.
  std::vector<StatePart> parts;
  std::vector<Output> outputs;
};

/// A nudge is a change about as small as a rounding error, made before each of some steps.
struct Nudge {
  Range steps;
  /// These values of the state grow by `shift`, and by `share` of their size.
  Range values;
  double shift = 0;
  double share = 0;
  /// The weights are scaled by 1 + `gain`.
  double gain = 0;
};

/// Where a run first differs from the expected values.
struct Departure {
  bool isCloserThan(const Departure &other) const;

  /// This is the number of steps if the run never differs.
  int64_t step;
  /// The sum of the squared errors of that step's values that differ.
  double error = 0;
};

/// A run takes a specimen through its steps. A copy goes on from the same point.
class Run {
public:
  explicit Run(Specimen &specimen);

  /// Takes the next step. A nudge's gain overrides `gain`. It fails as the specimen does.
  bool advance(std::span<const Nudge> nudges, double gain = 0);

  /// Whether what the run has just given differs. A channel may be off by its `slack`, if there are
  /// any, or by its tolerance.
  std::optional<Departure> departure(std::span<const double> slack = {}) const;

  /// Runs on for as long as the values agree with the expected ones.
  Departure finish(std::span<const Nudge> nudges, std::span<const double> slack);

  /// How many values of the last frame differ from those that are expected at a step.
  int64_t countDiffering(int64_t expectedStep) const;

  /// The number of steps that the run has taken.
  int64_t steps = 0;
  std::vector<float> state;
  std::vector<float> frame;

private:
  Specimen *specimen;
  std::vector<double> summary;
};

struct Explanation {
  /// Whether errors have grown beyond the tolerance, apart from any flipped spike.
  bool hasGrown = false;
  /// This is false if many spikes had to be flipped, as under a wrong firing rule, or if the
  /// expected values are mere counts of spikes, which a flip may reproduce by chance.
  bool isConclusive = false;
  /// Where a spike had to be flipped first, as in "state 'v' of layer 'hidden' at step 12". It is
  /// empty if none had to.
  std::string tie;
};

/// The specimen must differ. Returns nothing if rounding does not reproduce its expected values.
std::optional<Explanation> explain(Specimen &specimen);

} // namespace snncc::judge::rounding
