// How a readout becomes a class, and when an output counts as the expected one. Every command, and
// `snncc identify`, goes by these rules.
#pragma once

#include "runtime/formats/array/Port.h"
#include "runtime/support/Error.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace snncc::judge {

/// Returns the index of the first of the largest values. A readout has no class if it holds a NaN,
/// or if all its values are equal, as when no output neuron has fired.
std::optional<int64_t> classOf(std::span<const float> readout);

/// Text shows this number for a sample that has no class.
inline constexpr int64_t kNoClass = -1;

/// NaN agrees only with NaN, and an infinity only with itself; otherwise their error is infinite.
double errorBetween(double actual, double expected);

/// Collects the magnitudes of the finite values that one sample expects of one layer.
class Magnitudes {
public:
  /// Takes the frames in the order of their steps.
  void add(std::span<const double> frame);

  double largest() const { return peak; }
  /// Returns their median, rounded up to a power of two. A value counts only where it has grown
  /// since the step before, so that the long tail of a decay does not.
  double typical() const;

private:
  double peak = 0;
  std::vector<double> previous;
  /// This histogram is indexed by the values' float32 exponent.
  std::array<int64_t, 256> counts{};
};

/// How far the values of one layer may be off in one sample.
struct Bound {
  /// The result is finite, so that an infinite error passes under no tolerance.
  double at(double expected) const {
    constexpr double kShareOfOwnSize = 0.01;
    return std::clamp(kShareOfOwnSize * std::max(typical, std::abs(expected)), narrowest, widest);
  }

  double narrowest = 0;
  double widest = 0;
  /// It is finite where huge values would otherwise leave the ordinary ones unchecked.
  double typical = std::numeric_limits<double>::infinity();
};

/// Values agree within the larger of `absolute`, and `relative` times the largest magnitude that
/// their sample expects.
struct Tolerance {
  /// `rtol` and `atol` apply to reals alone. `meanSteps` is set if the values are means over time.
  static Tolerance of(formats::ValueKind kind, std::optional<double> rtol,
                      std::optional<double> atol, std::optional<int64_t> meanSteps);

  Bound boundFor(const Magnitudes &expected) const;

  /// Whether our class is that of the expected readout, or loses to it there by no more than the
  /// tolerance. `bound` is that of the values which the readout was made from.
  bool allowsClass(std::optional<int64_t> actual, std::span<const double> readout,
                   const Bound &bound) const;

  double absolute = 0;
  double relative = 0;
  /// Only the default relative tolerance is narrowed. One that the user gives is used as it is.
  bool isDefault = false;
};

/// The longest shift in time that is looked for. Each layer that delays its output adds a step.
inline constexpr int64_t kLongestShift = 8;

/// Returns 2% of the largest expected sum over time. A sample is close if each of its sums is off
/// by at most this.
double closeness(std::span<const double> expectedSums);
bool areSumsClose(std::span<const double> actual, std::span<const double> expected);

/// Returns the error for an expected file that any silent or broken model would match. `values`
/// says what they all are.
Error provesNothing(const std::string &path, std::string_view values);

} // namespace snncc::judge
