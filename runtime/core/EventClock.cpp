#include "runtime/core/EventClock.h"

#include "runtime/io/Text.h"

#include <ctime>

namespace snncc::core {
namespace {

using io::concat;

/// Up to this many late events are always put down to the way from the sensor.
constexpr int64_t kToleratedLateEvents = 100;

constexpr std::string_view kSendInOrder =
    "send events in the order of their times; after a sensor's clock restarts, start afresh, with "
    "origin=first if it does not start at zero";

/// This clock also runs while the machine is suspended.
double secondsSinceBoot() {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

} // namespace

EventClock::EventClock(const io::Binner &binner, const char *source)
    : binner(binner), source(source) {
  reset();
}

EventClock::Arrival EventClock::judge(io::Event event, int64_t now, uint64_t lateEvents) const {
  if (!binner.admits(event))
    throw io::Error(source, binner.explainRefusal(event), io::Binner::kCheckChannels);
  const io::TimeUnit unit = binner.binning().timeUnit();
  const std::optional<int64_t> time = io::ticksOf(event.t, unit);
  if (!time)
    throw io::Error(source, concat("t is ", event.t, ", but must be ", io::describeValidTime(unit)),
                    io::kStateTimes);

  Arrival arrival{.history = past};
  EventHistory &next = arrival.history;
  const int64_t unwrapped = binner.countsMicroseconds() ? next.clock.unwrap(*time) : *time;
  const std::optional<int64_t> fixedOrigin = binner.fixedOrigin();
  if (fixedOrigin && unwrapped < *fixedOrigin)
    throw io::refuseTimeBeforeOrigin(source, "", binner, *time);
  if (fixedOrigin || past.events == 0)
    next.origin = fixedOrigin.value_or(io::ticksSince(startOf(now), unwrapped));
  const int64_t ticks = io::ticksSince(next.origin, unwrapped);
  arrival.step = ticks < 0 ? -1 - binner.stepOf(-1 - ticks) : binner.stepOf(ticks);

  ++next.events;
  next.polarities.add(event);
  next.polarities.check(source, binner);
  if (arrival.step < now) {
    judgeLate(arrival, *time, lateEvents + 1);
  } else {
    judgeInTime(arrival, *time, now);
    if (!past.hasSpread)
      next.hasSpread = !io::isInFirstHundredth(binner, ticks);
  }
  return arrival;
}

void EventClock::take(const Arrival &arrival) {
  if (arrival.step > past.lastStep)
    waitingSince = secondsSinceBoot();
  past = arrival.history;
}

void EventClock::judgeInTime(Arrival &arrival, int64_t time, int64_t now) const {
  constexpr int64_t kMonth = int64_t{30} * 86'400 * 1'000'000'000;
  const io::Binning &binning = binner.binning();
  const int64_t silence = arrival.step - now;
  if (silence > io::kLongestSilence && !hasWaitedFor(silence))
    throw refusal(time, concat("which follows a silence of over ", io::kLongestSilence, " steps"),
                  io::kStateTimes);
  if (past.events == 0 && !binning.statesTimes()) {
    // Without samples to go by, it takes a time such as one since 1970 to be suspect.
    const int64_t likely = binning.steps ? binning.steps : kMonth / binning.stepNanoseconds;
    if (silence >= likely && !hasWaitedFor(silence))
      throw refusal(time,
                    concat("so the first event follows ", silence, " silent steps",
                           binning.steps ? concat(", but a sample has only ", binning.steps) : ""),
                    io::adviseOnTimes(binner));
  }
  if (arrival.step >= binning.steps)
    checkFirstSampleHasSpread();
  arrival.history.stepBeforeLast = past.lastStep;
  arrival.history.lastStep = arrival.step;
  arrival.history.lateInARow = 0;
}

void EventClock::judgeLate(Arrival &arrival, int64_t time, uint64_t lateEvents) const {
  constexpr int64_t kJitterSteps = 10;
  constexpr int64_t kFewestInARow = 10;
  constexpr int64_t kShortestSample = 100;
  EventHistory &next = arrival.history;
  if (next.lateInARow++ == 0)
    next.firstLateStep = arrival.step;

  // One event leapt ahead alone, and those after it go on from where the stream had been.
  if (next.lateInARow > 1 && arrival.step >= past.stepBeforeLast &&
      arrival.step + kJitterSteps < past.lastStep)
    throw refusal(time,
                  concat("which is late, because one wild timestamp moved the stream from step ",
                         past.stepBeforeLast, " to step ", past.lastStep),
                  "mend that event's time, or leave it out");
  const int64_t deafSteps = io::ticksSince(next.firstLateStep, arrival.step);
  if (next.lateInARow >= kFewestInARow &&
      deafSteps > 2 * std::max(binner.binning().steps, kShortestSample))
    throw refusal(time,
                  concat("and every event of the last ", deafSteps,
                         " steps was late, so the clock has gone back"),
                  kSendInOrder);
  if (lateEvents > kToleratedLateEvents && lateEvents > static_cast<uint64_t>(next.events) / 100)
    throw refusal(time,
                  concat("which makes ", lateEvents, " late events of ", next.events,
                         ": their steps had been run"),
                  kSendInOrder);
}

void EventClock::checkSilenceUntil(uint64_t step, int64_t now) const {
  const uint64_t silence = step - std::min<uint64_t>(step, now);
  if (silence > io::kLongestSilence && !hasWaitedFor(silence))
    throw io::Error(
        source, concat("step ", step, " follows a silence of over ", io::kLongestSilence, " steps"),
        io::kStateTimes);
  if (step >= static_cast<uint64_t>(binner.binning().steps))
    checkFirstSampleHasSpread();
}

void EventClock::checkEnd() const {
  checkFirstSampleHasSpread();
  if (past.lateInARow > kToleratedLateEvents)
    throw io::Error(source, concat("the last ", past.lateInARow, " events were all late"),
                    kSendInOrder);
}

void EventClock::checkFirstSampleHasSpread() const {
  if (!past.hasSpread && past.events >= io::kTellingEvents && !binner.binning().statesTimes())
    throw io::Error(
        source,
        concat("the first sample has ", past.events, " events, ", io::describeCrowding(binner)),
        io::adviseOnTimes(binner));
}

/// A sensor that really was silent has kept its reader waiting for about as long.
bool EventClock::hasWaitedFor(uint64_t steps) const {
  constexpr double kShortestWait = 0.2;
  const double silence =
      static_cast<double>(steps) * static_cast<double>(binner.binning().stepNanoseconds) * 1e-9;
  return secondsSinceBoot() - waitingSince >= std::max(silence / 2, kShortestWait);
}

/// The first tick of a step, since the origin.
int64_t EventClock::startOf(int64_t step) const {
  const auto nanoseconds = static_cast<__int128_t>(step) * binner.binning().stepNanoseconds;
  return static_cast<int64_t>(std::min<__int128_t>(
      (nanoseconds + past.tickNanoseconds - 1) / past.tickNanoseconds, INT64_MAX));
}

void EventClock::reset() {
  restore({.tickNanoseconds = static_cast<int64_t>(io::tickOf(binner.binning().timeUnit()))});
}

void EventClock::restore(const EventHistory &history) {
  past = history;
  waitingSince = secondsSinceBoot();
}

void EventClock::restoreAt(int64_t now) {
  reset();
  past.events = past.hasSpread = 1;
  past.lastStep = past.stepBeforeLast = now;
  past.clock.unwrap(startOf(now));
}

io::Error EventClock::refusal(int64_t time, std::string_view cause, std::string_view note) const {
  return {source, concat("t is ", io::describeTime(binner, time), ", ", cause), note};
}

} // namespace snncc::core
