// The clock of `stream --live`, which goes on while the sensor is quiet.
#pragma once

#include "runtime/formats/events/Binner.h"

#include <chrono>

namespace snncc::formats {

/// Its ticks count from the stream's first step. Until an event comes, they follow the wall time.
/// Afterwards they are the latest event's, plus the wall time since it arrived, less `kPatience`.
/// The caller reads the wall time, and gives it as `now`, counted from the program's start.
class LiveClock {
public:
  using Duration = std::chrono::nanoseconds;

  /// How long events may take to arrive.
  static constexpr Duration kPatience = std::chrono::milliseconds(50);

  /// This stands for the time of an event from well before the stream's first step.
  static constexpr int64_t kBeforeStart = -1;

  /// The program starts at `firstStep`, which is above zero if it resumes a stream.
  LiveClock(const Binning &binning, int64_t firstStep);

  bool hasEvents() const { return firstTime.has_value(); }
  /// Returns the step in progress.
  int64_t stepAt(Duration now) const;
  /// Returns how long it is until that step begins, or zero if it has.
  Duration timeUntil(int64_t step, Duration now) const;

  /// Replaces the sensor's times by this clock's. The very first event falls at the start of
  /// `openStep`. So does one that follows the others in order, but whose step has been run for want
  /// of it: that one is overdue. Returns how many were.
  int64_t adopt(std::span<Event> events, int64_t openStep, Duration now);

private:
  int64_t follow(int64_t stamp, int64_t openTicks, Duration now);
  int64_t stepOf(int64_t ticks) const;
  int64_t startOf(int64_t step) const;
  __int128_t nanosecondsAt(Duration now) const;

  int64_t stepNanoseconds;
  int64_t tickNanoseconds;
  ClockWraps wraps;
  /// The first event's time, on the sensor's clock and on this one.
  std::optional<int64_t> firstTime;
  int64_t firstTicks = 0;
  /// The clock shows `latestTicks` at the wall time `latestDue`.
  int64_t latestTicks;
  Duration latestDue{};
};

} // namespace snncc::formats
