// Detects events that the binning probably misreads, as with a wrong unit or origin. Files and
// streams share these checks and their messages.
#pragma once

#include "runtime/formats/events/Binner.h"

namespace snncc::formats {

/// A longer silence comes from a wrong origin or unit, and running through it would take hours.
inline constexpr int64_t kLongestSilence = 100'000'000;

/// This many events are enough to judge by.
inline constexpr int64_t kTellingEvents = 100;

/// The note for any error about unlikely times.
inline constexpr std::string_view kStateTimes =
    "say how the times count, with --binning origin=zero|first|MICROSECONDS,unit=s|ms|us|ns";

/// Returns the note for an error that giving both the origin and the unit would silence.
std::string adviseOnTimes(const Binner &binner);

/// Returns text such as "2500 us".
std::string describeTime(const Binner &binner, int64_t ticks);

/// Returns the ticks from `origin` to `time`, saturated to the range of int64.
inline int64_t ticksSince(int64_t origin, int64_t time) {
  int64_t ticks = 0;
  if (__builtin_sub_overflow(time, origin, &ticks))
    return time > origin ? INT64_MAX : INT64_MIN;
  return ticks;
}

/// Whether ticks since the origin lie in the first hundredth of a sample. Times in milliseconds
/// that are read as microseconds all do.
bool isInFirstHundredth(const Binner &binner, int64_t ticks);
std::string describeCrowding(const Binner &binner);

Error refuseTimeBeforeOrigin(std::string_view source, std::string_view position,
                             const Binner &binner, int64_t time);

/// Notes which polarities have come. Saved states hold this field as it is.
struct SeenPolarities {
  void add(const Event &event) { bits |= event.p > 0 ? 2 : 1; }
  /// Throws if both polarities have come, and the binning does not say how they add up.
  void check(std::string_view source, const Binner &binner) const;

  int64_t bits = 0;
};

/// Returns the note for counts that were cut by a default clip.
std::string describeClipping(const Binner &binner);

} // namespace snncc::formats
