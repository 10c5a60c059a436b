// Finds the step of each event as it arrives, and refuses times that would make a stream go wrong.
#pragma once

#include "runtime/formats/events/UnlikelyEvents.h"

namespace snncc::runtime {

/// What the events since a session's reset have shown. Saved states hold these fields as they are.
struct EventHistory {
  int64_t tickNanoseconds = 0;
  /// The count includes late events, and those outside the crop.
  int64_t events = 0;
  /// The origin is in ticks.
  int64_t origin = 0;
  formats::ClockWraps clock;
  /// These are the steps of the last two events that were not late.
  int64_t lastStep = 0;
  int64_t stepBeforeLast = 0;
  /// The late events since the last that was in time, and the step of the first of them.
  int64_t lateInARow = 0;
  int64_t firstLateStep = 0;
  /// Whether any event lay beyond the first hundredth of the first sample.
  int64_t hasSpread = 0;
  /// How often the first events went on to another sample.
  int64_t samplesEntered = 0;
  formats::SeenPolarities polarities;
  int64_t isSigned = 0;
};

/// An error which shows that the last `events` that were taken had wrong times.
struct Hindsight : Error {
  Hindsight(const Error &error, int64_t events) : Error(error), events(events) {}

  int64_t events;
};

/// Every Error that it throws names `source`. Steps count from the session's reset, and `now` is
/// the step in progress.
class EventClock {
public:
  EventClock(const formats::Binner &binner, const char *source);

  /// An event's step, and the history once it has been taken.
  struct Arrival {
    int64_t step;
    bool isCropped;
    EventHistory history;
  };

  /// Changes nothing, because an event may be refused or be offered again.
  Arrival judge(formats::Event event, int64_t now, uint64_t lateEvents) const;
  void take(const Arrival &arrival);

  /// The times, as the sensor gives them, at which an event on the sensor would just be counted in
  /// the step in progress. Nearly all events have such times, and they need not be judged.
  Range routineTimes(int64_t now) const { return now == past.lastStep ? routine : Range{0, 0}; }

  /// Sums up some events that have routine times.
  struct Routine {
    int64_t events = 0;
    int64_t cropped = 0;
    int64_t lastTime = 0;
    formats::SeenPolarities polarities;
  };
  void take(const Routine &taken);

  /// Throws if the caller asks for a silence that is too long to be real.
  void checkSilenceUntil(uint64_t step, int64_t now) const;
  /// Makes the checks that remain when no more events will come.
  void checkEnd() const;

  const EventHistory &history() const { return past; }
  void reset();
  void restore(const EventHistory &history);
  /// Restores a state that has taken events, but was saved without their history.
  void restoreAt(int64_t now);

private:
  void judgeInTime(Arrival &arrival, int64_t time, int64_t now) const;
  void judgeLate(Arrival &arrival, int64_t time, uint64_t lateEvents) const;
  void judgeStart(Arrival &arrival, int64_t time, int64_t now) const;
  void checkWrapIsLikely(int64_t time, int64_t silence) const;
  void checkFirstSampleHasSpread() const;
  bool hasPassed(uint64_t steps, double since) const;
  Range findRoutineTimes() const;
  Error refusal(int64_t time, std::string_view cause, std::string_view note) const;

  const formats::Binner &binner;
  const char *source;
  EventHistory past;
  Range routine{0, 0};
  /// The events outside the crop since the reset or the restore.
  int64_t cropped = 0;
  /// The times of the reset and of the last step's first event, in seconds since boot.
  double startedAt = 0;
  double waitingSince = 0;
};

} // namespace snncc::runtime
