#include "runtime/session/EventClock.h"

#include "runtime/support/Text.h"

#include <cmath>
#include <ctime>

namespace snncc::runtime {
namespace {

/// Up to this many late events are always blamed on delays on the way from the sensor.
constexpr int64_t kToleratedLateEvents = 100;

/// Samples of fewer steps are too short to measure a stream by.
constexpr int64_t kShortestSample = 100;

int64_t longSilence(const formats::Binner &binner) {
  return 2 * std::max(binner.binning().steps, kShortestSample);
}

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

EventClock::EventClock(const formats::Binner &binner, const char *source)
    : binner(binner), source(source) {
  reset();
}

EventClock::Arrival EventClock::judge(formats::Event event, int64_t now,
                                      uint64_t lateEvents) const {
  if (!binner.admits(event))
    throw Error(source, binner.explainRefusal(event), formats::Binner::kCheckChannels);
  const formats::TimeUnit unit = binner.binning().timeUnit();
  const std::optional<int64_t> time = formats::ticksOf(event.t, unit);
  if (!time)
    throw Error(source,
                fmt::format("t is {}, but must be {}", event.t, formats::describeValidTime(unit)),
                formats::kStateTimes);

  Arrival arrival{.isCropped = !binner.keeps(event), .history = past};
  EventHistory &next = arrival.history;
  const int64_t unwrapped = binner.countsMicroseconds() ? next.clock.unwrap(*time) : *time;
  // A resumed stream keeps its origin, unless it is given another.
  const std::optional<int64_t> fixedOrigin =
      binner.binning().origin || past.origin == 0 ? binner.fixedOrigin() : std::nullopt;
  if (fixedOrigin && unwrapped < *fixedOrigin)
    throw formats::refuseTimeBeforeOrigin(source, "", binner, *time);
  if (fixedOrigin || past.events == 0)
    next.origin = fixedOrigin.value_or(formats::ticksSince(binner.startOf(now), unwrapped));
  const int64_t ticks = formats::ticksSince(next.origin, unwrapped);
  arrival.step = ticks < 0 ? -1 - binner.stepOf(-1 - ticks) : binner.stepOf(ticks);

  ++next.events;
  if (!arrival.isCropped)
    next.polarities.add(event);
  next.polarities.check(source, binner);
  if (arrival.step < now) {
    judgeLate(arrival, *time, lateEvents + 1);
  } else {
    judgeInTime(arrival, *time, now);
    if (!past.hasSpread)
      next.hasSpread = !formats::isInFirstHundredth(binner, ticks);
  }
  return arrival;
}

void EventClock::take(const Arrival &arrival) {
  if (arrival.step > past.lastStep)
    waitingSince = secondsSinceBoot();
  past = arrival.history;
  cropped += arrival.isCropped ? 1 : 0;
  routine = findRoutineTimes();
}

Range EventClock::findRoutineTimes() const {
  // Within a longer step, a time could fall far enough to look like a wrap.
  constexpr int64_t kLongestStep = int64_t{1} << 30;
  const bool isStartJudged = past.events > formats::kTellingEvents &&
                             (past.hasSpread || binner.binning().steps >= kShortestSample);
  if (!isStartJudged || past.lateInARow > 0 || past.stepBeforeLast != past.lastStep ||
      formats::takesDecimals(binner.binning().timeUnit()))
    return {0, 0};
  const int64_t start = binner.startOf(past.lastStep);
  const int64_t end = binner.startOf(past.lastStep + 1);
  const __int128_t first = __int128_t{past.origin} + start - (__int128_t{past.clock.wraps} << 32);
  if (end - start > kLongestStep || first < INT64_MIN || __int128_t{past.origin} + end > INT64_MAX)
    return {0, 0};
  return {static_cast<int64_t>(first), end - start};
}

void EventClock::take(const Routine &taken) {
  past.events += taken.events;
  cropped += taken.cropped;
  past.polarities = taken.polarities;
  if (binner.countsMicroseconds())
    past.clock.unwrap(taken.lastTime);
}

void EventClock::judgeInTime(Arrival &arrival, int64_t time, int64_t now) const {
  const int64_t silence = arrival.step - now;
  if (silence > formats::kLongestSilence && !hasPassed(silence, waitingSince))
    throw refusal(time,
                  fmt::format("which follows a silence of over {} steps", formats::kLongestSilence),
                  formats::kStateTimes);
  if (arrival.history.clock.wraps > past.clock.wraps)
    checkWrapIsLikely(time, silence);
  if (past.events <= formats::kTellingEvents && !binner.binning().statesTimes())
    judgeStart(arrival, time, now);
  if (arrival.step >= binner.binning().steps)
    checkFirstSampleHasSpread();
  arrival.history.stepBeforeLast = past.lastStep;
  arrival.history.lastStep = arrival.step;
  arrival.history.lateInARow = 0;
}

/// A clock that restarts in the upper half of its range falls as far as one that wraps. But it
/// falls from well below the top to just above zero, and the silence in between has not passed.
void EventClock::checkWrapIsLikely(int64_t time, int64_t silence) const {
  constexpr int64_t kMinute = 60'000'000;
  const int64_t belowTop = UINT32_MAX - past.clock.lastTime;
  if (time >= 0 && time < belowTop / 100 && belowTop > kMinute && silence > longSilence(binner) &&
      !hasPassed(silence, waitingSince))
    throw refusal(
        time,
        fmt::format("but was {} just before, so the clock has restarted rather than wrapped",
                    formats::describeTime(binner, past.clock.lastTime)),
        kSendInOrder);
}

/// Looks for a wrong origin in the first event, and for nanoseconds in the first hundred.
void EventClock::judgeStart(Arrival &arrival, int64_t time, int64_t now) const {
  constexpr int64_t kMonth = int64_t{30} * 86'400 * 1'000'000'000;
  const int64_t steps = binner.binning().steps;
  const int64_t silence = arrival.step - now;
  // Without a sample length, only a huge time, such as one since 1970, is suspect.
  if (past.events == 0 && silence >= (steps ? steps : kMonth / binner.binning().stepNanoseconds) &&
      !hasPassed(silence, waitingSince))
    throw refusal(time,
                  fmt::format("so the first event follows {} silent steps{}", silence,
                              steps ? fmt::format(", but a sample has only {}", steps) : ""),
                  formats::adviseOnTimes(binner));
  if (steps < kShortestSample)
    return;

  // Nanoseconds that are read as microseconds strew one sample's events over a thousand.
  const int64_t sample = arrival.step / steps;
  arrival.history.samplesEntered += sample > past.lastStep / steps ? 1 : 0;
  if (past.events == formats::kTellingEvents && sample > past.events && sample < 2000 &&
      past.samplesEntered > past.events / 4 && !hasPassed(arrival.step, startedAt))
    throw Hindsight(
        refusal(time,
                fmt::format("so the first {} events are strewn over {} samples of {} steps",
                            past.events, sample, steps),
                formats::adviseOnTimes(binner)),
        past.events);
}

void EventClock::judgeLate(Arrival &arrival, int64_t time, uint64_t lateEvents) const {
  constexpr int64_t kJitterSteps = 10;
  constexpr int64_t kFewestInARow = 10;
  EventHistory &next = arrival.history;
  if (next.lateInARow++ == 0)
    next.firstLateStep = arrival.step;

  // One event leapt ahead alone, and those after it go on from where the stream had been.
  if (next.lateInARow > 1 && arrival.step >= past.stepBeforeLast &&
      arrival.step + kJitterSteps < past.lastStep)
    throw Hindsight(refusal(time,
                            fmt::format("which is late, because one wild timestamp moved the "
                                        "stream from step {} to step {}",
                                        past.stepBeforeLast, past.lastStep),
                            "mend that event's time, or leave it out"),
                    past.lateInARow + 1);
  const int64_t deafSteps = formats::ticksSince(next.firstLateStep, arrival.step);
  if (next.lateInARow >= kFewestInARow && deafSteps > longSilence(binner))
    throw refusal(
        time,
        fmt::format("and every event of the last {} steps was late, so the clock has gone back",
                    deafSteps),
        kSendInOrder);
  const int64_t uncropped = next.events - cropped;
  if (!arrival.isCropped && lateEvents > kToleratedLateEvents &&
      lateEvents > static_cast<uint64_t>(uncropped) / 100)
    throw refusal(time,
                  fmt::format("which makes {} late events of {}: their steps had been run",
                              lateEvents, uncropped),
                  kSendInOrder);
}

void EventClock::checkSilenceUntil(uint64_t step, int64_t now) const {
  const uint64_t silence = step - std::min<uint64_t>(step, now);
  if (silence > formats::kLongestSilence && !hasPassed(silence, waitingSince))
    throw Error(
        source,
        fmt::format("step {} follows a silence of over {} steps", step, formats::kLongestSilence),
        formats::kStateTimes);
  if (step >= static_cast<uint64_t>(binner.binning().steps))
    checkFirstSampleHasSpread();
}

void EventClock::checkEnd() const {
  checkFirstSampleHasSpread();
  if (past.lateInARow > kToleratedLateEvents)
    throw Error(source, fmt::format("the last {} events were all late", past.lateInARow),
                kSendInOrder);
}

void EventClock::checkFirstSampleHasSpread() const {
  if (!past.hasSpread && past.events - cropped >= formats::kTellingEvents &&
      !binner.binning().statesTimes())
    throw Hindsight({source,
                     fmt::format("the first sample has {} events, {}", past.events - cropped,
                                 formats::describeCrowding(binner)),
                     formats::adviseOnTimes(binner)},
                    past.events);
}

/// A sensor that really was silent has kept its reader waiting for about as long.
bool EventClock::hasPassed(uint64_t steps, double since) const {
  constexpr double kShortestWait = 0.2;
  const double silence =
      static_cast<double>(steps) * static_cast<double>(binner.binning().stepNanoseconds) * 1e-9;
  return secondsSinceBoot() - since >= std::max(silence / 2, kShortestWait);
}

void EventClock::reset() {
  restore({.tickNanoseconds = static_cast<int64_t>(formats::tickOf(binner.binning().timeUnit())),
           .isSigned = binner.isSigned()});
}

void EventClock::restore(const EventHistory &history) {
  past = history;
  routine = {0, 0};
  cropped = 0;
  // How long the events of an earlier run took to come is not known.
  startedAt = history.events ? -INFINITY : secondsSinceBoot();
  waitingSince = secondsSinceBoot();
}

void EventClock::restoreAt(int64_t now) {
  reset();
  past.events = formats::kTellingEvents + 1;
  past.hasSpread = 1;
  past.lastStep = past.stepBeforeLast = now;
  past.clock.unwrap(binner.startOf(now));
}

Error EventClock::refusal(int64_t time, std::string_view cause, std::string_view note) const {
  return {source, fmt::format("t is {}, {}", formats::describeTime(binner, time), cause), note};
}

} // namespace snncc::runtime
