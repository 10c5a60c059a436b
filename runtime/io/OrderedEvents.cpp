#include "runtime/io/OrderedEvents.h"

#include "runtime/io/Text.h"
#include "runtime/io/UnlikelyEvents.h"

#include <algorithm>

namespace snncc::io {
namespace {

/// The extent and the order of a sample's times, as they are stored or as they are unwrapped.
struct Reading {
  void add(int64_t time, const Binner &binner) {
    if (earliest > latest)
      origin = binner.fixedOrigin().value_or(time);
    if (time < latest)
      isOrdered &= time >= origin && binner.stepOf(ticksSince(origin, time)) ==
                                         binner.stepOf(ticksSince(origin, latest));
    earliest = std::min(earliest, time);
    latest = std::max(latest, time);
  }

  int64_t origin = 0;
  int64_t earliest = INT64_MAX;
  int64_t latest = INT64_MIN;
  bool isOrdered = true;
};

/// Tells a clock that wraps from an hour of events that are stored in another order than time's.
class WrapEvidence {
public:
  void add(const Event &event, int64_t unwrapped) {
    constexpr int64_t kFar = int64_t{1} << 30;
    if (events++ > 0) {
      falls += event.t < last.t ? 1 : 0;
      moves += event.x != last.x || event.y != last.y || event.p != last.p ? 1 : 0;
      farFalls += ticksSince(unwrapped, lastUnwrapped) > kFar ? 1 : 0;
    }
    hasWrapped |= unwrapped != event.t;
    isWide |= event.t > UINT32_MAX;
    last = event;
    lastUnwrapped = unwrapped;
  }

  bool showsWraps() const {
    const bool isShuffled = farFalls > 1 && farFalls > events / 100;
    const bool isByChannel = falls > 1 && moves > 0 && 2 * falls > moves && events > 2 * moves;
    return hasWrapped && !isWide && !isShuffled && !isByChannel;
  }

private:
  Event last;
  int64_t lastUnwrapped = 0;
  int64_t events = 0;
  int64_t falls = 0;
  /// From one channel to another.
  int64_t moves = 0;
  /// The falls that unwrapping does not explain.
  int64_t farFalls = 0;
  bool hasWrapped = false;
  bool isWide = false;
};

} // namespace

SampleTimes::SampleTimes(const EventFile &file, int64_t sample, const Binner &binner) {
  const std::unique_ptr<EventReader> reader = file.read(sample);
  const int64_t earliestAllowed = binner.fixedOrigin().value_or(INT64_MIN);
  Reading stored;
  Reading unwrapped;
  ClockWraps clock;
  WrapEvidence evidence;
  try {
    for (std::span<const Event> block; !(block = reader->next()).empty();)
      for (const Event &event : block) {
        if (!binner.admits(event))
          throw reader->refuse(sample, block, event, binner);
        const int64_t time = binner.countsMicroseconds() ? clock.unwrap(event.t) : event.t;
        if (time < earliestAllowed)
          throw refuseTimeBeforeOrigin(
              reader->path,
              concat("sample ", sample, ", ", reader->positionOf(&event - block.data())), binner,
              event.t);
        evidence.add(event, time);
        stored.add(event.t, binner);
        unwrapped.add(time, binner);
        ++events;
      }
  } catch (const Error &) {
    fault = std::current_exception();
  }
  if (events == 0)
    return;
  wraps = evidence.showsWraps();
  const Reading &reading = wraps ? unwrapped : stored;
  if (reading.earliest < earliestAllowed)
    throw refuseTimeBeforeOrigin(reader->path, concat("sample ", sample), binner, reading.earliest);
  origin = binner.fixedOrigin().value_or(reading.earliest);
  earliest = reading.earliest;
  latest = reading.latest;
  isOrdered = reading.isOrdered;
}

void SampleTimes::check() const {
  if (fault)
    std::rethrow_exception(fault);
}

OrderedEvents::OrderedEvents(const EventFile &file, int64_t sample, const Binner &binner)
    : surveyed(file, sample, binner), reader(file.read(sample)), unread(surveyed.events) {
  if (surveyed.isOrdered)
    return;
  held.reserve(unread);
  while (readMore()) {
  }
  std::ranges::sort(held, {}, &TimedEvent::ticks);
}

const TimedEvent *OrderedEvents::peek() {
  if (next == held.size()) {
    held.clear();
    next = 0;
    if (!readMore()) {
      surveyed.check();
      return nullptr;
    }
  }
  return &held[next];
}

bool OrderedEvents::readMore() {
  std::span<const Event> block = unread > 0 ? reader->next() : std::span<const Event>();
  block = block.first(std::min(std::ssize(block), unread));
  unread -= std::ssize(block);
  for (const Event &event : block)
    held.push_back(
        {event, ticksSince(surveyed.origin, surveyed.wraps ? clock.unwrap(event.t) : event.t)});
  return !block.empty();
}

} // namespace snncc::io
