#include "runtime/formats/input/Rasters.h"

#include "runtime/formats/events/SampleTimes.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace snncc::formats {
namespace {

/// Returns whether the event was clipped away. It has no branch, as that would be unpredictable.
template <typename T> bool addEvent(T &count, T clip) {
  const bool isFull = count >= clip;
  count += static_cast<T>(!isFull);
  return isFull;
}

template <typename T> bool addEvents(T *raster, std::span<const int64_t> cells, T clip) {
  bool clips = false;
  for (const int64_t cell : cells)
    clips |= addEvent(raster[cell], clip);
  return clips;
}

} // namespace

Rasters::Rasters(std::string source, std::unique_ptr<EventFile> events, const Port &port,
                 const InputFormat &format)
    : path(std::move(source)), file(std::move(events)),
      binner(binnerFor(path, port, format.binning)), kind(port.kind),
      channels(elementCount(port.shape)),
      length(findSampleLength(path, *file, binner,
                              format.selectSamples(path, file->samples()).first)) {
  for (std::string &note : file->notes())
    remarks.insert(std::move(note));
}

InputChunk Rasters::read(Range sampleRange, Range stepRange) {
  std::erase_if(cursors, [&](const auto &entry) {
    return entry.first < sampleRange.first || entry.first >= sampleRange.end() ||
           entry.second.nextStep > stepRange.first;
  });
  return kind == ValueKind::Real ? bin(sampleRange, stepRange, realBuffer)
                                 : bin(sampleRange, stepRange, byteBuffer);
}

template <typename T>
InputChunk Rasters::bin(Range sampleRange, Range stepRange, std::vector<T> &out) {
  const int64_t sampleSize = stepRange.count * channels;
  int64_t total = 0;
  if (__builtin_mul_overflow(sampleRange.count, sampleSize, &total))
    throw std::bad_alloc();
  out.resize(total);
  for (int64_t sample = 0; sample < sampleRange.count; ++sample) {
    // Clearing brings it into the cache, just ahead of the events.
    T *raster = &out[sample * sampleSize];
    std::fill_n(raster, sampleSize, T{});
    if (stepRange.count < length || !binAsStored(sampleRange.first + sample, raster))
      binInOrder(sampleRange.first + sample, stepRange, raster);
  }
  polarities.check(path, binner);
  return {reinterpret_cast<const uint8_t *>(out.data()), sampleSize * int64_t{sizeof(T)}};
}

/// Bins a sample in one scan, in which the order of the events does not matter. Returns false, and
/// leaves the raster empty, unless the times are simply ticks from zero.
template <typename T> bool Rasters::binAsStored(int64_t sample, T *raster) {
  if (binner.fixedOrigin() != 0 || binner.isSigned())
    return false;
  const std::unique_ptr<EventReader> reader = file->read(sample);
  noteFields(*reader);
  int64_t total = 0;
  int64_t kept = 0;
  bool clips = false;
  // Counting an event as soon as its cell is known would make each wait for the one before.
  std::array<int64_t, EventReader::kMostAtATime> room;
  for (std::span<const Event> events; !(events = reader->next()).empty();) {
    const int64_t *end = findCells(*reader, sample, events, room.data());
    if (!end) {
      std::fill_n(raster, length * channels, T{});
      return false;
    }
    total += std::ssize(events);
    kept += end - room.data();
    clips |= addEvents<T>(raster, {room.cbegin(), end}, binner.clip());
    if (binner.lacksPolarityKey())
      for (const Event &event : events)
        polarities.add(event);
  }
  wasClipped |= clips;
  finishSample(sample, total, total - kept);
  return true;
}

/// Stores where the events lie in a whole sample's raster, but for those that are past its end, and
/// gives the end of that list. Gives null at a time that is negative, or may be about to wrap.
int64_t *Rasters::findCells(const EventReader &reader, int64_t sample,
                            std::span<const Event> events, int64_t *room) const {
  // Copies stay in registers, whereas any store might change a member.
  const Binner local = binner;
  const int64_t steps = length;
  const int64_t width = channels;
  const uint64_t latest = local.countsMicroseconds() ? INT32_MAX : INT64_MAX;
  for (const Event &event : events) {
    if (static_cast<uint64_t>(event.t) > latest)
      return nullptr;
    if (!local.admits(event))
      throw reader.refuse(sample, events, event, binner);
    if (const int64_t step = local.stepOf(event.t); step < steps)
      *room++ = step * width + local.channelOf(event);
  }
  return room;
}

template <typename T> void Rasters::binInOrder(int64_t sample, Range stepRange, T *raster) {
  if (!cursors.contains(sample)) {
    noteFields(*file->read(sample));
    cursors.emplace(sample, Cursor{OrderedEvents(*file, sample, binner)});
  }
  auto &[events, nextStep] = cursors.at(sample);
  events.times().check();
  const bool isLast = stepRange.end() == length;
  int64_t cutOff = 0;
  for (; const TimedEvent *next = events.peek(); events.pop()) {
    const int64_t row = binner.stepOf(next->ticks) - stepRange.first;
    if (row >= stepRange.count && !isLast)
      break;
    polarities.add(next->event);
    cutOff += row >= stepRange.count ? 1 : 0;
    if (row < 0 || row >= stepRange.count)
      continue;
    T &count = raster[row * channels + binner.channelOf(next->event)];
    if (binner.isSigned())
      count += next->event.p > 0 ? 1 : -1;
    else
      wasClipped |= addEvent<T>(count, binner.clip());
  }
  if constexpr (std::is_same_v<T, float>)
    if (binner.isSigned())
      wasClipped |= binner.clipSigned(std::span(raster, stepRange.count * channels)) > 0;
  nextStep = stepRange.end();
  if (isLast) {
    finishSample(sample, events.times().events, cutOff);
    cursors.erase(sample);
  }
}

void Rasters::noteFields(const EventReader &reader) {
  constexpr size_t kMostRemarks = 10;
  for (std::string &note : reader.fields.checkAgainst(binner, reader.path))
    if (remarks.size() < kMostRemarks)
      remarks.insert(std::move(note));
}

void Rasters::finishSample(int64_t sample, int64_t events, int64_t cutOff) {
  if (const int64_t kept = events - cutOff;
      kept * 100 < events && !binner.binning().statesTimes()) {
    const SampleTimes times(*file, sample, binner);
    throw Error(file->read(sample)->path,
                fmt::format("sample {} keeps {} of its {}: their times run from {} to {}, but the "
                            "binning has {} of {} s",
                            sample, kept, counted(events, "event"),
                            describeTime(binner, times.earliest),
                            describeTime(binner, times.latest), counted(length, "step"),
                            binner.binning().valueOf("step")),
                adviseOnTimes(binner));
  }
  if (sample < firstUncounted)
    return;
  firstUncounted = sample + 1;
  eventsCutOff += cutOff;
  samplesCutShort += cutOff > 0 ? 1 : 0;
}

std::vector<std::string> Rasters::notes() const {
  std::vector<std::string> all(remarks.begin(), remarks.end());
  if (eventsCutOff > 0)
    all.push_back(fmt::format("cut off {} of {}, past the binning's {}",
                              counted(eventsCutOff, "event"), counted(samplesCutShort, "sample"),
                              counted(length, "step")));
  if (wasClipped && !binner.binning().clip)
    all.push_back(describeClipping(binner));
  return all;
}

} // namespace snncc::formats
