// The GPU's floating-point formats: rounding, NaN, and the modifiers that edit inputs and results.
#pragma once

#include "tests/gpusim/machine/Lanes.h"
#include "tests/gpusim/ptx/Type.h"

#include <cmath>
#include <limits>

namespace gpusim {

enum class Rounding : uint8_t { Nearest, Zero, Down, Up };

/// Reads "rn", "rzi" and their kin. No modifier means to nearest.
inline Rounding parseRounding(std::string_view modifier) {
  return modifier.empty() ? Rounding::Nearest
                          : Rounding(std::string_view("nzmp").find(modifier[1]));
}

template <class T> T roundToIntegral(T value, Rounding rounding) {
  switch (rounding) {
  case Rounding::Zero:
    return std::trunc(value);
  case Rounding::Down:
    return std::floor(value);
  case Rounding::Up:
    return std::ceil(value);
  default:
    return std::nearbyint(value);
  }
}

constexpr float kLargestHalf = 65504;

inline float toFloat(Half half) {
  uint32_t magnitude = half.bits & 0x7fff, sign = uint32_t(half.bits & 0x8000) << 16;
  uint32_t bits = magnitude < 0x0400   ? toBits(float(int(magnitude)) * 0x1p-24F)
                  : magnitude < 0x7c00 ? (magnitude << 13) + ((127 - 15) << 23)
                                       : magnitude << 13 | 0x7f800000;
  return fromBits<float>(sign | bits);
}

Half toHalf(double value, Rounding rounding = Rounding::Nearest);

/// The type in which arithmetic on T is done. A double holds sums and products of halves closely
/// enough that rounding them again gives the same result as rounding once.
template <class T> using Computed = std::conditional_t<std::is_same_v<T, Half>, double, T>;

template <class T> Computed<T> widen(T value) {
  if constexpr (std::is_same_v<T, Half>)
    return toFloat(value);
  else
    return value;
}

/// Rounds to nearest. Single and half precision have one NaN each; doubles keep their payloads.
template <class T> T narrow(Computed<T> value) {
  if constexpr (std::is_same_v<T, Half>)
    return toHalf(value);
  else if constexpr (std::is_same_v<T, float>)
    return std::isnan(value) ? fromBits<float>(0x7fffffff) : value;
  else
    return value;
}

/// Replaces a subnormal by the zero of its sign.
template <class T> T flushSubnormal(T value) {
  if constexpr (std::is_same_v<T, Half>)
    return value.bits & 0x7c00 ? value : Half{uint16_t(value.bits & 0x8000)};
  else
    return std::abs(value) < std::numeric_limits<T>::min() ? std::copysign(T{0}, value) : value;
}

struct FloatModifiers {
  template <class T> Computed<T> input(T value) const {
    return widen(ftz ? flushSubnormal(value) : value);
  }

  template <class T> T result(Computed<T> value) const {
    if (sat)
      value = value > 1 ? 1 : value > 0 ? value : 0;
    if (relu && value <= 0)
      value = 0;
    T rounded = narrow<T>(value);
    return ftz ? flushSubnormal(rounded) : rounded;
  }

  bool any() const { return ftz || sat || relu; }

  bool ftz = false, sat = false, relu = false;
};

/// Returns the smaller or larger of two numbers, where -0 is below +0 and a NaN loses to any
/// number.
template <class T> T minOrMax(T a, T b, bool isMin) {
  bool aIsLess = a < b || (a == b && std::signbit(a));
  return std::isnan(a) ? b : std::isnan(b) || aIsLess == isMin ? a : b;
}

} // namespace gpusim
