#include "runtime/formats/events/Ticks.h"

#include <cmath>
#include <utility>

namespace snncc::formats {
namespace {

constexpr int64_t kRange = int64_t{1} << 32;

bool fits32Bits(int64_t time) { return time >= INT32_MIN && time <= UINT32_MAX; }

/// Returns half the gap to the next float32 or float64. Other types count as exact.
double roundingErrorOf(double value, DType dtype) {
  if (value == 0 || (dtype != DType::Float32 && dtype != DType::Float64))
    return 0;
  return std::ldexp(1, std::ilogb(value) - (dtype == DType::Float32 ? 24 : 53));
}

} // namespace

std::optional<int64_t> ticksOf(int64_t time, TimeUnit unit) {
  return __builtin_mul_overflow(time, ticksIn(unit), &time) ? std::nullopt : std::optional(time);
}

std::optional<int64_t> ticksOf(double time, DType dtype, TimeUnit unit) {
  const auto scale = static_cast<double>(ticksIn(unit));
  if (!std::isfinite(time) || std::abs(time) * scale > 9e18)
    return std::nullopt;
  const double whole = std::floor(time);
  const double fraction = (time - whole) * scale;
  const double error = roundingErrorOf(time, dtype) * scale;
  double roundest = std::round(fraction);
  for (int64_t power = 10; error > 0.5 && power <= ticksIn(unit); power *= 10) {
    const double rounder = std::round(fraction / power) * power;
    if (std::abs(rounder - fraction) >= error)
      break;
    roundest = rounder;
  }
  return static_cast<int64_t>(whole) * ticksIn(unit) + static_cast<int64_t>(roundest);
}

std::string_view describeValidTime(TimeUnit unit) {
  return takesDecimals(unit) ? "a number, of less than 285 years"
                             : "a whole number that fits int64";
}

std::string_view adviseOnBadTime(TimeUnit unit) {
  return takesDecimals(unit)
             ? "check the binning's unit"
             : "give times in whole microseconds, or their unit: --binning unit=s or unit=ms";
}

int64_t ClockWraps::unwrap(int64_t time) {
  const int64_t before = std::exchange(lastTime, time);
  const bool isComparable = std::exchange(hasTime, 1) && fits32Bits(before) && fits32Bits(time);
  const int64_t change = isComparable ? time - before : 0;
  const int64_t leap = change > kRange / 2 ? 1 : change < -kRange / 2 ? -1 : 0;
  // A leap that undoes the one before shows that the time between them was out of line.
  const bool isReturn = leap != 0 && leap == -lastLeap;
  const bool isFromBeforeWrap = wraps > 0 && change > kRange / 4 * 3;
  if (leap < 0 && !isReturn)
    ++wraps;
  else if (wraps > 0 && leap > 0 && (isReturn || isFromBeforeWrap))
    --wraps;
  lastLeap = isReturn || isFromBeforeWrap ? 0 : leap;
  return time > INT64_MAX - wraps * kRange ? INT64_MAX : time + wraps * kRange;
}

} // namespace snncc::formats
