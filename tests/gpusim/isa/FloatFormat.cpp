#include "tests/gpusim/isa/FloatFormat.h"

#include <algorithm>

namespace gpusim {

Half toHalf(double value, Rounding rounding) {
  constexpr int kInfinity = 0x7c00;
  if (std::isnan(value))
    return {0x7fff};
  int sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isinf(value))
    return {uint16_t(sign | kInfinity)};

  // Count units in the last place. A carry out of the significand steps the exponent by itself.
  int exponent = std::max(int(toBits(value) >> 52 & 0x7ff) - 1023, -14);
  auto unitsPerOne = fromBits<double>(uint64_t(1023 + 10 - exponent) << 52);
  int units = std::abs(int(roundToIntegral(value * unitsPerOne, rounding)));
  int magnitude = ((exponent + 14) << 10) + units;

  bool mayOverflow =
      rounding == Rounding::Nearest || rounding == (sign ? Rounding::Down : Rounding::Up);
  return {uint16_t(sign | std::min(magnitude, mayOverflow ? kInfinity : kInfinity - 1))};
}

} // namespace gpusim
