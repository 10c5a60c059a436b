// Puts the events of one stored sample in the order of their times.
#pragma once

#include "runtime/io/Events.h"

#include <exception>

namespace snncc::io {

/// What one pass over a sample shows of its times. It ends at the first bad event.
struct SampleTimes {
  SampleTimes(const EventFile &file, int64_t sample, const Binner &binner);

  /// Throws the error for that event, if there is one.
  void check() const;

  int64_t events = 0;
  /// In ticks, unwrapped.
  int64_t origin = 0;
  int64_t earliest = 0;
  int64_t latest = 0;
  bool wraps = false;
  /// Whether no event is stored after one of a later step.
  bool isOrdered = true;
  std::exception_ptr fault;
};

struct TimedEvent {
  /// As it is stored.
  Event event;
  /// Since the origin, and unwrapped.
  int64_t ticks;
};

/// Only a sample that is stored out of order is held in memory.
class OrderedEvents {
public:
  OrderedEvents(const EventFile &file, int64_t sample, const Binner &binner);

  const SampleTimes &times() const { return surveyed; }

  /// The earliest that is left, or null. The events ahead of a bad one come out, then its error.
  const TimedEvent *peek();
  void pop() { ++next; }

private:
  bool readMore();

  SampleTimes surveyed;
  std::unique_ptr<EventReader> reader;
  int64_t unread;
  ClockWraps clock;
  std::vector<TimedEvent> held;
  size_t next = 0;
};

} // namespace snncc::io
