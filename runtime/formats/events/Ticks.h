// The times of events as whole numbers, whatever the unit and the width of the sensor's clock.
#pragma once

#include "runtime/formats/array/DType.h"
#include "runtime/formats/events/Binning.h"

namespace snncc::formats {

/// A tick is the unit of Event::t: a microsecond if the sensor counts those, else a nanosecond.
constexpr TimeUnit tickOf(TimeUnit unit) {
  return unit == TimeUnit::Microsecond ? unit : TimeUnit::Nanosecond;
}

constexpr int64_t ticksIn(TimeUnit unit) {
  return static_cast<int64_t>(unit) / static_cast<int64_t>(tickOf(unit));
}

constexpr bool takesDecimals(TimeUnit unit) { return ticksIn(unit) > 1; }

/// These give nothing for a time that does not fit int64.
std::optional<int64_t> ticksOf(int64_t time, TimeUnit unit);

/// Converts a time that was stored as `dtype`. It is read as the decimal that it prints as: the
/// float32 for 0.239 s is a little less, and would otherwise fall into the step before.
std::optional<int64_t> ticksOf(double time, DType dtype, TimeUnit unit);

/// These give the requirement and the note for an error about a time that is not whole ticks.
std::string_view describeValidTime(TimeUnit unit);
std::string_view adviseOnBadTime(TimeUnit unit);

/// Follows a 32-bit clock of microseconds, signed or not, as it wraps every 71 minutes. The clock
/// has wrapped when it falls by over half its range. Saved states hold these fields as they are.
struct ClockWraps {
  /// Takes the next time as the sensor gave it, and gives it unwrapped.
  int64_t unwrap(int64_t time);

  int64_t wraps = 0;
  int64_t lastTime = 0;
  /// This is 1 or -1 if the last time rose or fell by over half the range, and otherwise 0.
  int64_t lastLeap = 0;
  int64_t hasTime = 0;
};

} // namespace snncc::formats
