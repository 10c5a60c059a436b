// Measures how far rounding errors have grown along a run.
//
// A few copies of the run, called shadows, each get about one float32 rounding error in every step.
// Where the network forgets, they stay beside the run. Where it adds up or amplifies, they drift
// away as fast as a framework's own arithmetic does. A flipped spike is no drift, so a shadow skips
// the step in which it flips one.
#pragma once

#include "runtime/judge/rounding/Specimen.h"

namespace snncc::judge::rounding {

/// The share by which a shadow's values and weights are off.
inline constexpr double kOneRounding = 0x1p-23;

/// The size below which a value counts as small for its layer, for each state part and output.
class Scales {
public:
  explicit Scales(const Specimen &specimen);

  void include(const Run &run);
  double ofPart(size_t part) const { return typical[part]; }

  /// Returns the largest difference between two runs, as a share of the values' size. A spike that
  /// differs gives 1, and a reset that differs nearly as much.
  double gapBetween(const Run &first, const Run &second) const;

private:
  const Specimen *specimen;
  std::vector<double> typical;
};

class Spread {
public:
  explicit Spread(const Specimen &specimen);

  /// Takes the shadows through the step that led from `before` to `after`.
  void follow(const Run &before, const Run &after, std::span<const Nudge> nudges,
              const Scales &scales);

  /// How far rounding may have taken a value of the state by now; and the state as a whole, in the
  /// terms of `Scales::gapBetween`.
  double ofState(int64_t index) const;
  double gap() const;
  /// Returns how far rounding may have taken each channel of the outputs, or of their readout.
  std::span<const double> ofOutputs() const { return slack; }

private:
  struct Shadow {
    /// The shadow's state minus the run's.
    std::vector<float> offsets;
    double gap = 0;
  };

  Run shaken(const Run &before, size_t shadow, std::span<const Nudge> nudges) const;

  const Specimen &specimen;
  /// The shadows are pairs whose errors have opposite signs. The first pair errs the same way in
  /// every step, as a rounded weight does, and the second at random.
  std::array<Shadow, 4> shadows;
  std::vector<double> slack;
};

} // namespace snncc::judge::rounding
