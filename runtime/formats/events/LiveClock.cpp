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
  constexpr int64_t kSoon = 1 << 30;
  const int64_t open = startOf(openStep);
  int64_t overdue = 0;
  for (size_t next = 0; next < events.size();) {
    const int64_t stamp = events[next].t;
    const int64_t ticks = follow(stamp, open, now);
    // An event from before the latest one's step would be late without this clock too.
    const bool isOverdue =
        ticks != kBeforeStart && ticks < open && stepOf(ticks) == stepOf(latestTicks);
    events[next++].t = isOverdue ? open : ticks;
    overdue += isOverdue ? 1 : 0;
    if (ticks <= open || std::max(ticks, stamp) > INT64_MAX - kSoon)
      continue;
    // Events that follow soon are merely shifted, as long as a later one will set the clock.
    for (; next + 1 < events.size() && stamp <= events[next].t &&
           events[next].t <= events[next + 1].t && events[next + 1].t < stamp + kSoon;
         ++next)
      events[next].t = ticks + (events[next].t - stamp);
  }
  return overdue;
}

/// Sets the clock by an event's time, and returns that in this clock's ticks.
int64_t LiveClock::follow(int64_t stamp, int64_t openTicks, Duration now) {
  const int64_t time = tickNanoseconds > 1 ? wraps.unwrap(stamp) : stamp;
  if (!firstTime) {
    firstTime = time;
    firstTicks = latestTicks = openTicks;
    latestDue = now + kPatience;
  }
  const __int128_t exact = __int128_t{time} - *firstTime + firstTicks;
  if (exact * tickNanoseconds < -kPatience.count())
    return kBeforeStart;
  const int64_t ticks = saturated(exact);
  // A time that repeats must not hold the clock, or a sensor that is stuck would stop all lines.
  if (ticks > latestTicks) {
    latestTicks = ticks;
    latestDue = now + kPatience;
  }
  return ticks;
}

int64_t LiveClock::stepOf(int64_t ticks) const {
  return saturated(__int128_t{ticks} * tickNanoseconds / stepNanoseconds);
}

/// Returns the first tick of a step.
int64_t LiveClock::startOf(int64_t step) const {
  return saturated((__int128_t{step} * stepNanoseconds + tickNanoseconds - 1) / tickNanoseconds);
}

__int128_t LiveClock::nanosecondsAt(Duration now) const {
  return __int128_t{latestTicks} * tickNanoseconds + (now - latestDue).count();
}

} // namespace snncc::formats
