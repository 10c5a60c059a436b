// Goes through the times of a stored sample, to put its events in order and to find its length.
#pragma once

#include "runtime/formats/events/Events.h"

#include <exception>

namespace snncc::formats {

/// What one scan of a sample shows of its times. The scan ends at the first bad event.
struct SampleTimes {
  SampleTimes(const EventFile &file, int64_t sample, const Binner &binner);

  /// Throws the error for the bad event, if there is one.
  void check() const;

  int64_t events = 0;
  /// These times are in ticks, with wraps of the clock undone.
  int64_t origin = 0;
  int64_t earliest = 0;
  int64_t latest = 0;
  bool wraps = false;
  /// Whether no event is stored after one of a later step.
  bool isOrdered = true;
  std::exception_ptr fault;
};

struct TimedEvent {
  /// The event keeps its stored time.
  Event event;
  /// The ticks count from the origin, with wraps of the clock undone.
  int64_t ticks;
};

/// Yields a sample's events in the order of their steps. It holds in memory only the strays, which
/// are the events that are stored out of that order.
class OrderedEvents {
public:
  OrderedEvents(const EventFile &file, int64_t sample, const Binner &binner);

  const SampleTimes &times() const { return sampleTimes; }

  /// Returns the earliest event left, or null. It throws at a bad event, after those before it.
  const TimedEvent *peek();
  void pop() { ++(isStrayNext ? nextStray : next); }

private:
  /// A pass through the stored events.
  struct Scan {
    std::unique_ptr<EventReader> reader;
    int64_t position = 0;
    ClockWraps clock{};
  };

  /// Calls `visit(position, event)` for some more events, and returns false at the end.
  bool readMore(Scan &scan, const auto &visit) const;
  void findStrays(Scan scan, const Binner &binner);
  bool holdMore();

  SampleTimes sampleTimes;
  Scan scan;
  std::vector<TimedEvent> held;
  size_t next = 0;
  /// The strays are sorted by time. Their positions descend, so that the next is at the back.
  std::vector<TimedEvent> strays;
  std::vector<int64_t> strayPositions;
  size_t nextStray = 0;
  bool isStrayNext = false;
};

/// Returns the binning's steps, or else the longest sample's. Throws if the times seem to have
/// another origin or unit. If the binning has steps it reads few events, from `firstSample` on.
int64_t findSampleLength(const std::string &path, const EventFile &file, const Binner &binner,
                         int64_t firstSample);

} // namespace snncc::formats
