// Goes through the times of a stored sample, to put its events in order and to find its length.
#pragma once

#include "runtime/formats/events/Events.h"

#include <exception>
#include <queue>

namespace snncc::formats {

/// What one scan of a sample shows of its times. The scan ends at the first bad event. Events
/// outside the crop count like any other, so a crop moves neither the origin nor the end.
struct SampleTimes {
  SampleTimes(EventReader &reader, int64_t sample, const Binner &binner);

  /// Throws the error for the bad event, if there is one.
  void check() const;

  int64_t sample;
  int64_t events = 0;
  /// These times are in ticks, with wraps of the clock undone.
  int64_t origin = 0;
  int64_t earliest = 0;
  int64_t latest = 0;
  /// The most that an event's time lies before that of one which is stored ahead of it.
  uint64_t disorder = 0;
  bool wraps = false;
  std::exception_ptr fault;
  /// These are the reader's notes.
  std::vector<std::string> notes;
};

struct TimedEvent {
  /// The event keeps its stored time.
  Event event;
  /// The ticks count from the origin, with wraps of the clock undone.
  int64_t ticks;
};

/// Yields a sample's events in the order of their steps. Those that are stored out of that order
/// are strays. If none strays far, as in a camera's file, it reads just that far ahead. Otherwise
/// it first collects all strays in memory.
class OrderedEvents {
public:
  OrderedEvents(const EventFile &file, int64_t sample, const Binner &binner)
      : OrderedEvents(file, SampleTimes(*file.read(sample), sample, binner), binner) {}
  OrderedEvents(const EventFile &file, SampleTimes times, const Binner &binner);

  const SampleTimes &times() const { return sampleTimes; }
  const Binner &binner() const { return bins; }

  /// Returns some of the earliest events left, at most EventReader::kMostAtATime, or none at the
  /// end. It throws at a bad event, after those before it.
  std::span<const TimedEvent> peekSome();
  /// Returns the earliest event left, or null.
  const TimedEvent *peek() { return next < ready ? &held[next] : peekSome().data(); }
  /// Takes the first `count` of the events that were last peeked at.
  void pop(size_t count = 1) {
    if (next < ready)
      next += count;
    else if (count > 0)
      strays.pop();
  }

private:
  /// A pass through the stored events.
  struct Scan {
    std::unique_ptr<EventReader> reader;
    int64_t position = 0;
    ClockWraps clock{};
  };

  struct IsLater {
    bool operator()(const TimedEvent &one, const TimedEvent &other) const {
      return one.ticks > other.ticks;
    }
  };

  /// Appends some more events and returns those, which are none at the end.
  std::span<TimedEvent> readMore(Scan &scan, std::vector<TimedEvent> &out) const;
  bool isBefore(int64_t ticks, int64_t other) const;
  void findStrays(Scan scan);
  bool holdMore();
  size_t takeOutStrays(std::span<TimedEvent> fresh);
  bool isSettled(const TimedEvent &event) const;

  SampleTimes sampleTimes;
  Binner bins;
  Scan scan;
  /// The events that are no strays. Those from `next` to `ready` come before any stray.
  std::vector<TimedEvent> held;
  size_t next = 0;
  size_t ready = 0;
  std::priority_queue<TimedEvent, std::vector<TimedEvent>, IsLater> strays;
  /// The positions of strays that were collected first descend, so that the next is at the back.
  std::vector<int64_t> strayPositions;
  /// It reads this many ticks ahead, and has got as far as `latestHeld`.
  int64_t lookahead = 0;
  int64_t latestHeld = 0;
};

/// Makes each sample's binner, as the files of a folder may have different headers.
using BinnerOf = std::function<Binner(const EventReader &)>;

struct SampleLength {
  int64_t steps;
  /// If the first sample had to be scanned, this saves doing so again.
  std::optional<SampleTimes> firstTimes;
};

/// Finds the binning's steps, or else the longest sample's. Throws if the times seem to have
/// another origin or unit. If the binning has steps it reads few events, from `firstSample` on.
SampleLength findSampleLength(const std::string &path, const EventFile &file,
                              const BinnerOf &binnerOf, int64_t firstSample);

} // namespace snncc::formats
