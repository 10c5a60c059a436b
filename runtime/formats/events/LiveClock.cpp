#include "runtime/formats/events/LiveClock.h"

namespace snncc::formats {
namespace {

int64_t saturated(__int128_t number) {
  return static_cast<int64_t>(std::clamp<__int128_t>(number, 0, INT64_MAX));
}

} // namespace

LiveClock::LiveClock(const Binning &binning, int64_t firstStep)
    : stepNanoseconds(binning.stepNanoseconds),
      tickNanoseconds(static_cast<int64_t>(tickOf(binning.timeUnit()))),
      latestTicks(startOf(firstStep)) {}

int64_t LiveClock::stepAt(Duration now) const {
  return saturated(nanosecondsAt(now) / stepNanoseconds);
}

LiveClock::Duration LiveClock::timeUntil(int64_t step, Duration now) const {
  return Duration(saturated(__int128_t{step} * stepNanoseconds - nanosecondsAt(now)));
}

int64_t LiveClock::adopt(std::span<Event> events, int64_t openStep, Duration now) {
  const int64_t open = startOf(openStep);
  int64_t overdue = 0;
  for (Event &event : events) {
    const int64_t time = tickNanoseconds > 1 ? wraps.unwrap(event.t) : event.t;
    if (!firstTime) {
      firstTime = time;
      firstTicks = latestTicks = open;
    }
    event.t = saturated(__int128_t{time} - *firstTime + firstTicks);
    if (event.t >= latestTicks) {
      latestTicks = event.t;
      latestDue = now + kPatience;
    }
    // An event from before the latest one's step would be late without this clock too.
    if (event.t < open && event.t >= startOf(saturated(__int128_t{latestTicks} * tickNanoseconds /
                                                       stepNanoseconds))) {
      event.t = open;
      ++overdue;
    }
  }
  return overdue;
}

/// Returns the first tick of a step.
int64_t LiveClock::startOf(int64_t step) const {
  return saturated((__int128_t{step} * stepNanoseconds + tickNanoseconds - 1) / tickNanoseconds);
}

__int128_t LiveClock::nanosecondsAt(Duration now) const {
  return __int128_t{latestTicks} * tickNanoseconds + (now - latestDue).count();
}

} // namespace snncc::formats
