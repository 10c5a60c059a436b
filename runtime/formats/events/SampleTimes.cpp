#include "runtime/formats/events/SampleTimes.h"

#include "runtime/formats/events/UnlikelyEvents.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace snncc::formats {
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
  /// This counts the changes from one channel to another.
  int64_t moves = 0;
  /// The falls that unwrapping does not explain.
  int64_t farFalls = 0;
  bool hasWrapped = false;
  bool isWide = false;
};

/// Counts the events if all lie in the first hundredth of the sample, or else returns nothing.
std::optional<int64_t> countIfCrowded(EventReader &reader, const Binner &binner) {
  int64_t count = 0;
  int64_t earliest = INT64_MAX;
  int64_t latest = INT64_MIN;
  for (std::span<const Event> events; !(events = reader.next()).empty();)
    for (const Event &event : events) {
      earliest = std::min(earliest, event.t);
      latest = std::max(latest, event.t);
      if (!isInFirstHundredth(binner, ticksSince(binner.fixedOrigin().value_or(earliest), latest)))
        return std::nullopt;
      ++count;
    }
  return count;
}

void refuseCrowdedSamples(const std::string &path, const EventFile &file, const Binner &binner,
                          int64_t firstSample) {
  int64_t most = 0;
  for (int64_t index = 0; index < file.samples(); ++index) {
    const std::optional<int64_t> count =
        countIfCrowded(*file.read((firstSample + index) % file.samples()), binner);
    if (!count)
      return;
    most = std::max(most, *count);
  }
  if (most >= kTellingEvents)
    throw Error(path,
                fmt::format("{}{} events, {}",
                            file.samples() > 1 ? "each sample has up to " : "the sample has ", most,
                            describeCrowding(binner)),
                adviseOnTimes(binner));
}

void refuseLongSilence(const std::string &path, const EventFile &file, int64_t sample,
                       const Binner &binner) {
  OrderedEvents events(file, sample, binner);
  for (int64_t lastStep = 0; const TimedEvent *next = events.peek(); events.pop()) {
    const int64_t step = binner.stepOf(next->ticks);
    if (step - lastStep > kLongestSilence)
      throw Error(path,
                  fmt::format("sample {}: t is {}, which follows a silence of over {} steps",
                              sample, describeTime(binner, next->event.t), kLongestSilence),
                  kStateTimes);
    lastStep = step;
  }
}

int64_t lengthOf(const std::string &path, const EventFile &file, int64_t sample,
                 const Binner &binner) {
  const SampleTimes times(file, sample, binner);
  times.check();
  const int64_t firstStep = binner.stepOf(ticksSince(times.origin, times.earliest));
  const int64_t lastStep = binner.stepOf(ticksSince(times.origin, times.latest));
  if (lastStep > kLongestSilence)
    refuseLongSilence(path, file, sample, binner);
  if (lastStep >= Binning::kLargestCount)
    throw Error(path,
                fmt::format("an event at t = {} makes a sample longer than {} steps",
                            describeTime(binner, times.latest), Binning::kLargestCount),
                fmt::format("{}, or give steps=N", kStateTimes));
  // A long silence at the start suggests a clock that was running long before the sample.
  if (!binner.binning().statesTimes() && times.events >= kTellingEvents &&
      firstStep > 100 * (lastStep - firstStep + 1))
    throw Error(path,
                fmt::format("sample {} is silent for {} of its {} steps, up to t = {}", sample,
                            firstStep, lastStep + 1, describeTime(binner, times.earliest)),
                adviseOnTimes(binner));
  return lastStep + 1;
}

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
              fmt::format("sample {}, {}", sample, reader->positionOf(&event - block.data())),
              binner, event.t);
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
    throw refuseTimeBeforeOrigin(reader->path, fmt::format("sample {}", sample), binner,
                                 reading.earliest);
  origin = binner.fixedOrigin().value_or(reading.earliest);
  earliest = reading.earliest;
  latest = reading.latest;
  isOrdered = reading.isOrdered;
}

void SampleTimes::check() const {
  if (fault)
    std::rethrow_exception(fault);
}

bool OrderedEvents::readMore(Scan &from, const auto &visit) const {
  const int64_t unread = sampleTimes.events - from.position;
  const std::span<const Event> block = unread > 0 ? from.reader->next() : std::span<const Event>();
  for (const Event &event : block.first(std::min(std::ssize(block), unread))) {
    const int64_t time = sampleTimes.wraps ? from.clock.unwrap(event.t) : event.t;
    visit(from.position++, TimedEvent{event, ticksSince(sampleTimes.origin, time)});
  }
  return !block.empty();
}

OrderedEvents::OrderedEvents(const EventFile &file, int64_t sample, const Binner &binner)
    : sampleTimes(file, sample, binner), scan{file.read(sample)} {
  if (!sampleTimes.isOrdered)
    findStrays({file.read(sample)}, binner);
}

/// An event is a stray if it is before the last one that was none, or after the one that follows
/// it. The second rule keeps an event that comes far too early from making strays of all the rest.
void OrderedEvents::findStrays(Scan whole, const Binner &binner) {
  // An event at the origin must come first even in its step, since it may be what sets the origin.
  const auto isBefore = [&](int64_t ticks, int64_t other) {
    return ticks < other && (ticks == 0 || binner.stepOf(ticks) < binner.stepOf(other));
  };
  int64_t lastInOrder = 0;
  TimedEvent judged{};
  const auto judge = [&](int64_t position, const TimedEvent &following) {
    if (isBefore(judged.ticks, lastInOrder) || isBefore(following.ticks, judged.ticks)) {
      strays.push_back(judged);
      strayPositions.push_back(position - 1);
    } else {
      lastInOrder = judged.ticks;
    }
    judged = following;
  };
  while (readMore(whole, judge)) {
  }
  judge(whole.position, judged);
  std::ranges::sort(strays, {}, &TimedEvent::ticks);
  std::ranges::reverse(strayPositions);
}

const TimedEvent *OrderedEvents::peek() {
  while (next == held.size() && holdMore()) {
  }
  const bool isHeldLeft = next < held.size();
  isStrayNext =
      nextStray < strays.size() && (!isHeldLeft || strays[nextStray].ticks < held[next].ticks);
  if (isStrayNext)
    return &strays[nextStray];
  if (isHeldLeft)
    return &held[next];
  sampleTimes.check();
  return nullptr;
}

bool OrderedEvents::holdMore() {
  held.clear();
  next = 0;
  return readMore(scan, [&](int64_t position, const TimedEvent &event) {
    if (!strayPositions.empty() && position == strayPositions.back())
      strayPositions.pop_back();
    else
      held.push_back(event);
  });
}

int64_t findSampleLength(const std::string &path, const EventFile &file, const Binner &binner,
                         int64_t firstSample) {
  int64_t length = binner.binning().steps;
  if (length == 0)
    for (int64_t sample = 0; sample < file.samples(); ++sample)
      length = std::max(length, lengthOf(path, file, sample, binner));
  else if (!binner.binning().statesTimes())
    refuseCrowdedSamples(path, file, binner, firstSample);
  return length;
}

} // namespace snncc::formats
