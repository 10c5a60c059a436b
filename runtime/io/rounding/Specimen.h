// What an experiment on rounding needs of a model: a program gives it one way, and identify
// another.
#pragma once

#include "runtime/include/snncc.h"
#include "runtime/io/Sequences.h"
#include "runtime/io/Tolerance.h"

namespace snncc::io::rounding {

/// Some values that the model keeps from step to step, such as one layer's voltages.
struct StatePart {
  /// For messages.
  std::string description;
  Range values;
  /// If not, they are spikes or counts.
  bool isReal;
  bool isVoltage;
};

/// A layer whose values are expected.
struct Output {
  /// Within a frame.
  Range values;
  bool isReal;
  Bound bound;
};

/// A model with one sample's input, and the values that are expected for it.
class Specimen {
public:
  virtual ~Specimen() = default;

  /// Takes `state` through a step, and gives the outputs' values. Step 0 starts from rest, whatever
  /// `state` holds. The weights count 1 + `gain` times. It fails if a count leaves its range.
  virtual bool advance(int64_t step, double gain, std::span<float> state,
                       std::span<float> frame) = 0;

  /// A readout is step 0. The result lasts until the next call.
  virtual std::span<const double> expectedAt(int64_t step) = 0;

  int64_t stateSize() const { return parts.empty() ? 0 : parts.back().values.end(); }
  int64_t frameSize() const { return outputs.back().values.end(); }

  int64_t steps = 0;
  /// Without one, every step is expected.
  std::optional<snncc_readout> readout;
  /// Both are in the order of their values.
  std::vector<StatePart> parts;
  std::vector<Output> outputs;
};

} // namespace snncc::io::rounding
