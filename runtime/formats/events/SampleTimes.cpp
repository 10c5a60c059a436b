#include "runtime/formats/events/SampleTimes.h"

#include "runtime/formats/events/UnlikelyEvents.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace snncc::formats {
namespace {

/// The extent and the order of a sample's times, as they are stored or as they are unwrapped.
struct Reading {
  void add(int64_t time) {
    earliest = std::min(earliest, time);
    latest = std::max(latest, time);
    disorder = std::max(disorder, static_cast<uint64_t>(latest) - static_cast<uint64_t>(time));
  }

  int64_t earliest = INT64_MAX;
  int64_t latest = INT64_MIN;
  uint64_t disorder = 0;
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

/// Counts the kept events if all events lie in the first hundredth of the sample.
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
      count += binner.keeps(event) ? 1 : 0;
    }
  return count;
}

void refuseCrowdedSamples(const std::string &path, const EventFile &file, const Binner &binner,
                          const BinnerOf &binnerOf, int64_t firstSample) {
  int64_t most = 0;
  for (int64_t index = 0; index < file.samples(); ++index) {
    const std::unique_ptr<EventReader> reader = file.read((firstSample + index) % file.samples());
    if (reader->isCamera())
      continue;
    const std::optional<int64_t> count = countIfCrowded(*reader, binnerOf(*reader));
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

int64_t lengthOf(const std::string &path, const EventFile &file, const SampleTimes &times,
                 const Binner &binner) {
  const int64_t sample = times.sample;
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

/// Adds the times of the events up to the first bad one, and counts those.
size_t addSoundEvents(Reading &reading, std::span<const Event> events, const Binner &binner,
                      int64_t earliestAllowed) {
  // A copy stays in registers.
  Reading local = reading;
  size_t count = 0;
  for (;
       count < events.size() && binner.admits(events[count]) && events[count].t >= earliestAllowed;
       ++count)
    local.add(events[count].t);
  reading = local;
  return count;
}

} // namespace

SampleTimes::SampleTimes(EventReader &reader, int64_t sample, const Binner &binner)
    : sample(sample) {
  const int64_t earliestAllowed = binner.fixedOrigin().value_or(INT64_MIN);
  const bool mayWrap = binner.countsMicroseconds() && !reader.isCamera();
  Reading stored;
  Reading unwrapped;
  ClockWraps clock;
  WrapEvidence evidence;
  try {
    for (std::span<const Event> block; !(block = reader.next()).empty();) {
      const size_t sound = mayWrap ? 0 : addSoundEvents(stored, block, binner, earliestAllowed);
      events += static_cast<int64_t>(sound);
      for (const Event &event : block.subspan(sound)) {
        if (!binner.admits(event))
          throw reader.refuse(sample, block, event, binner);
        const int64_t time = mayWrap ? clock.unwrap(event.t) : event.t;
        if (time < earliestAllowed)
          throw refuseTimeBeforeOrigin(
              reader.path,
              fmt::format("sample {}, {}", sample, reader.positionOf(&event - block.data())),
              binner, event.t);
        evidence.add(event, time);
        stored.add(event.t);
        unwrapped.add(time);
        ++events;
      }
    }
    notes = reader.notes();
  } catch (const Error &) {
    fault = std::current_exception();
  }
  if (events == 0)
    return;
  wraps = evidence.showsWraps();
  const Reading &reading = wraps ? unwrapped : stored;
  if (reading.earliest < earliestAllowed)
    throw refuseTimeBeforeOrigin(reader.path, fmt::format("sample {}", sample), binner,
                                 reading.earliest);
  origin = binner.fixedOrigin().value_or(reading.earliest);
  earliest = reading.earliest;
  latest = reading.latest;
  disorder = reading.disorder;
}

void SampleTimes::check() const {
  if (fault)
    std::rethrow_exception(fault);
}

std::span<TimedEvent> OrderedEvents::readMore(Scan &from, std::vector<TimedEvent> &out) const {
  const int64_t unread = sampleTimes.events - from.position;
  const std::span<const Event> block = unread > 0 ? from.reader->next() : std::span<const Event>();
  const int64_t count = std::min(std::ssize(block), unread);
  out.resize(out.size() + count);
  const std::span fresh = std::span(out).last(count);
  const int64_t origin = sampleTimes.origin;
  for (int64_t index = 0; index < count; ++index)
    fresh[index] = {block[index], ticksSince(origin, block[index].t)};
  if (sampleTimes.wraps)
    for (TimedEvent &timed : fresh)
      timed.ticks = ticksSince(origin, from.clock.unwrap(timed.event.t));
  from.position += count;
  return fresh;
}

OrderedEvents::OrderedEvents(const EventFile &file, SampleTimes times, const Binner &binner)
    : sampleTimes(std::move(times)), bins(binner), scan{file.read(sampleTimes.sample)} {
  // The low time of EVT3 can step back by 4 ms.
  const uint64_t tenMilliseconds = bins.countsMicroseconds() ? 10'000 : 10'000'000;
  if (sampleTimes.disorder <= tenMilliseconds)
    lookahead = static_cast<int64_t>(sampleTimes.disorder);
  else
    findStrays({file.read(sampleTimes.sample)});
}

/// An event at the origin must come first even in its step, since it may be what sets the origin.
bool OrderedEvents::isBefore(int64_t ticks, int64_t other) const {
  return ticks < other && (ticks == 0 || bins.stepOf(ticks) < bins.stepOf(other));
}

/// An event is a stray if it is before the last one that was none, or after the one that follows
/// it. The second rule keeps an event that comes far too early from making strays of all the rest.
void OrderedEvents::findStrays(Scan whole) {
  int64_t lastInOrder = 0;
  TimedEvent judged{};
  int64_t position = -1;
  const auto judge = [&](const TimedEvent &following) {
    if (isBefore(judged.ticks, lastInOrder) || isBefore(following.ticks, judged.ticks)) {
      strays.push(judged);
      strayPositions.push_back(position);
    } else {
      lastInOrder = judged.ticks;
    }
    judged = following;
    ++position;
  };
  for (std::vector<TimedEvent> block; !readMore(whole, block).empty(); block.clear())
    std::ranges::for_each(block, judge);
  judge(judged);
  std::ranges::reverse(strayPositions);
}

std::span<const TimedEvent> OrderedEvents::peekSome() {
  if (next == ready) {
    while ((next == held.size() || !isSettled(held[next])) && holdMore()) {
    }
    const size_t end = std::min(held.size(), next + EventReader::kMostAtATime);
    const int64_t firstStray = strays.empty() ? INT64_MAX : strays.top().ticks;
    if (lookahead == 0 && strays.empty())
      ready = end;
    while (ready < end && held[ready].ticks <= firstStray && isSettled(held[ready]))
      ++ready;
  }
  if (next < ready)
    return std::span(held).subspan(next, ready - next);
  if (!strays.empty())
    return {&strays.top(), 1};
  sampleTimes.check();
  return {};
}

/// Whether every stray that belongs before the event has been found.
bool OrderedEvents::isSettled(const TimedEvent &event) const {
  return lookahead == 0 || event.ticks <= latestHeld - lookahead;
}

bool OrderedEvents::holdMore() {
  if (next >= held.size() - next) {
    held.erase(held.begin(), held.begin() + static_cast<ptrdiff_t>(next));
    next = ready = 0;
  }
  const std::span<TimedEvent> fresh = readMore(scan, held);
  if (fresh.empty())
    lookahead = 0;
  if (lookahead > 0 || !strayPositions.empty())
    held.resize(held.size() - takeOutStrays(fresh));
  return !fresh.empty();
}

/// Moves the other events to the front, and returns the number of strays.
size_t OrderedEvents::takeOutStrays(std::span<TimedEvent> fresh) {
  int64_t position = scan.position - std::ssize(fresh);
  size_t kept = 0;
  for (const TimedEvent &event : fresh) {
    const int64_t ticks = event.ticks;
    if (!strayPositions.empty() && position++ == strayPositions.back())
      strayPositions.pop_back();
    else if (lookahead > 0 && isBefore(ticks, latestHeld))
      strays.push(event);
    else
      fresh[kept++] = event;
    latestHeld = std::max(latestHeld, ticks);
  }
  return fresh.size() - kept;
}

SampleLength findSampleLength(const std::string &path, const EventFile &file,
                              const BinnerOf &binnerOf, int64_t firstSample) {
  const Binner first = binnerOf(*file.read(firstSample));
  SampleLength length{.steps = first.binning().steps};
  if (length.steps > 0) {
    if (!first.binning().statesTimes())
      refuseCrowdedSamples(path, file, first, binnerOf, firstSample);
    return length;
  }
  for (int64_t sample = 0; sample < file.samples(); ++sample) {
    const std::unique_ptr<EventReader> reader = file.read(sample);
    const Binner binner = binnerOf(*reader);
    SampleTimes times(*reader, sample, binner);
    length.steps = std::max(length.steps, lengthOf(path, file, times, binner));
    if (sample == firstSample)
      length.firstTimes = std::move(times);
  }
  return length;
}

} // namespace snncc::formats
