// When an output counts as the expected one. `compare` and `snncc identify` both go by these rules.
#pragma once

#include "runtime/io/Error.h"
#include "runtime/io/Port.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace snncc::io {

/// NaN agrees only with NaN, and an infinity only with itself; otherwise their error is infinite.
double errorBetween(double actual, double expected);

/// The sizes of the finite values that one sample expects of one layer.
class Magnitudes {
public:
  /// Takes the frames in the order of their steps.
  void add(std::span<const double> frame);

  double largest() const { return peak; }
  /// Their median, rounded up to a power of two. A value counts only where it has grown since the
  /// step before, so that the long tail of a decay does not.
  double typical() const;

private:
  double peak = 0;
  std::vector<double> previous;
  /// By the exponent that they have as floats.
  std::array<int64_t, 256> counts{};
};

/// How far the values of one layer may be off in one sample.
struct Bound {
  /// Finite, so that an infinite error passes under no tolerance.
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
  static Tolerance of(ValueKind kind, std::optional<double> rtol, std::optional<double> atol,
                      std::optional<int64_t> meanSteps);

  Bound boundFor(const Magnitudes &expected) const;

  /// Whether our class is that of the expected readout, or loses to it there by no more than the
  /// tolerance. `bound` is that of the values which the readout was made from.
  bool allowsClass(std::optional<int64_t> actual, std::span<const double> readout,
                   const Bound &bound) const;

  double absolute = 0;
  double relative = 0;
  /// A share that the user has chosen is taken as it is.
  bool isDefault = false;
};

/// The longest shift in time that is looked for. Each layer that delays its output adds a step.
inline constexpr int64_t kLongestShift = 8;

/// A sample is close if each of its sums over time is off by at most this, which is 2% of the
/// largest expected one.
double closeness(std::span<const double> expectedSums);
bool areSumsClose(std::span<const double> actual, std::span<const double> expected);

/// The refusal of an expected file that any silent or broken model would match. `values` says what
/// they all are.
Error provesNothing(const std::string &path, std::string_view values);

} // namespace snncc::io
