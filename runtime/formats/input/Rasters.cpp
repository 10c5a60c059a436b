#include "runtime/formats/input/Rasters.h"

#include "runtime/formats/events/SampleTimes.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace snncc::formats {
namespace {

constexpr size_t kBlock = EventReader::kMostAtATime;

} // namespace

Rasters::Rasters(std::string source, std::unique_ptr<EventFile> events, const Port &port,
                 const InputFormat &format)
    : path(std::move(source)), file(std::move(events)), port(port), given(format.binning),
      channels(elementCount(port.shape)),
      length(findSampleLength(
          path, *file, [this](const EventReader &reader) { return binnerOf(reader); },
          format.selectSamples(path, file->samples()).first)),
      firstBinner(binnerOf(*file->read(format.selectSamples(path, file->samples()).first))) {
  for (std::string &note : file->notes())
    remarks.insert(std::move(note));
}

Binner Rasters::binnerOf(const EventReader &reader) const {
  return {binningFor(reader, port, given), port};
}

InputChunk Rasters::read(Range sampleRange, Range stepRange) {
  std::erase_if(cursors, [&](const auto &entry) {
    return entry.first < sampleRange.first || entry.first >= sampleRange.end() ||
           entry.second.nextStep > stepRange.first;
  });
  return port.kind == ValueKind::Real ? bin(sampleRange, stepRange, realBuffer)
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
    if (stepRange.count < steps() || !binAsStored(sampleRange.first + sample, raster))
      binInOrder(sampleRange.first + sample, stepRange, raster);
  }
  polarities.check(path, firstBinner);
  return {reinterpret_cast<const uint8_t *>(out.data()), sampleSize * int64_t{sizeof(T)}};
}

/// Bins a sample in one scan, in which the order of the events does not matter. Returns false, and
/// leaves the raster empty, unless the times are simply ticks from zero.
template <typename T> bool Rasters::binAsStored(int64_t sample, T *raster) {
  if (firstBinner.fixedOrigin() != 0 || firstBinner.isSigned())
    return false;
  const std::unique_ptr<EventReader> reader = file->read(sample);
  const Binner binner = binnerOf(*reader);
  if (binner.fixedOrigin() != 0)
    return false;
  noteFields(*reader, binner);
  Tally tally;
  bool clips = false;
  std::array<int64_t, kBlock> room;
  for (std::span<const Event> events; !(events = reader->next()).empty();) {
    const int64_t *end = findCells(*reader, sample, binner, events, room.data(), tally);
    if (!end) {
      std::fill_n(raster, steps() * channels, T{});
      return false;
    }
    clips |= binner.count(raster, {room.cbegin(), end}) > 0;
    if (binner.lacksPolarityKey())
      for (const Event &event : events)
        if (binner.keeps(event))
          polarities.add(event);
  }
  wasClipped |= clips;
  noteLosses(*reader, reader->notes());
  finishSample(sample, binner, tally);
  return true;
}

/// Stores where the events lie in a whole sample's raster, but for those that are cropped or past
/// its end, and gives the end of that list. Gives null at a time that is negative, or may be about
/// to wrap.
int64_t *Rasters::findCells(const EventReader &reader, int64_t sample, const Binner &binner,
                            std::span<const Event> events, int64_t *room, Tally &tally) const {
  // Copies stay in registers, whereas any store might change a member.
  const Binner local = binner;
  const int64_t sampleSteps = steps();
  const int64_t width = channels;
  const bool crops = local.binning().crop.has_value();
  const uint64_t latest = local.countsMicroseconds() ? INT32_MAX : INT64_MAX;
  int64_t *end = room;
  int64_t uncropped = std::ssize(events);
  for (const Event &event : events) {
    if (static_cast<uint64_t>(event.t) > latest)
      return nullptr;
    if (!local.admits(event))
      throw reader.refuse(sample, events, event, binner);
    if (crops && !local.keeps(event))
      --uncropped;
    else if (const int64_t step = local.stepOf(event.t); step < sampleSteps)
      *end++ = step * width + local.channelOf(event);
  }
  tally.events += uncropped;
  tally.cutOff += uncropped - (end - room);
  return end;
}

Rasters::Cursor &Rasters::cursorOf(int64_t sample) {
  if (const auto found = cursors.find(sample); found != cursors.end())
    return found->second;
  const std::unique_ptr<EventReader> reader = file->read(sample);
  const Binner binner = binnerOf(*reader);
  noteFields(*reader, binner);
  SampleTimes times = length.firstTimes && length.firstTimes->sample == sample
                          ? *length.firstTimes
                          : SampleTimes(*reader, sample, binner);
  noteLosses(*reader, times.notes);
  return cursors.emplace(sample, Cursor{{*file, std::move(times), binner}}).first->second;
}

template <typename T> void Rasters::binInOrder(int64_t sample, Range stepRange, T *raster) {
  auto &[events, nextStep, tally] = cursorOf(sample);
  events.times().check();
  const Binner binner = events.binner();
  // The last chunk also takes the events past its end, to count them.
  const bool isLast = stepRange.end() == steps();
  const int64_t lastTick = isLast ? INT64_MAX : binner.startOf(stepRange.end()) - 1;
  std::array<const TimedEvent *, kBlock> kept;
  for (size_t taken = 1; taken > 0; events.pop(taken)) {
    const std::span<const TimedEvent> some = events.peekSome();
    size_t count = 0;
    for (taken = 0; taken < some.size() && some[taken].ticks <= lastTick; ++taken) {
      kept[count] = &some[taken];
      count += binner.keeps(some[taken].event) ? 1 : 0;
    }
    addInOrder(std::span(kept).first(count), binner, stepRange, raster, tally);
  }
  if constexpr (std::is_same_v<T, float>)
    if (binner.isSigned())
      wasClipped |= binner.clipSigned(std::span(raster, stepRange.count * channels)) > 0;
  nextStep = stepRange.end();
  if (isLast) {
    finishSample(sample, binner, tally);
    cursors.erase(sample);
  }
}

template <typename T>
void Rasters::addInOrder(std::span<const TimedEvent *const> events, const Binner &binner,
                         Range stepRange, T *raster, Tally &tally) {
  tally.events += std::ssize(events);
  if (binner.lacksPolarityKey())
    for (const TimedEvent *timed : events)
      polarities.add(timed->event);
  const auto rowOf = [&](const TimedEvent *timed) {
    return binner.stepOf(timed->ticks) - stepRange.first;
  };
  while (!events.empty() && rowOf(events.front()) < 0)
    events = events.subspan(1);
  for (; !events.empty() && rowOf(events.back()) >= stepRange.count; ++tally.cutOff)
    events = events.first(events.size() - 1);

  std::array<int64_t, kBlock> room;
  const std::span cells = std::span(room).first(events.size());
  // Most blocks lie within one step.
  const bool isOneRow = !events.empty() && rowOf(events.front()) == rowOf(events.back());
  if (isOneRow)
    raster += rowOf(events.front()) * channels;
  for (size_t index = 0; index < cells.size(); ++index)
    cells[index] = binner.channelOf(events[index]->event);
  for (size_t index = 0; !isOneRow && index < cells.size(); ++index)
    cells[index] += rowOf(events[index]) * channels;
  if (!binner.isSigned())
    wasClipped |= binner.count(raster, cells) > 0;
  else
    for (size_t index = 0; index < cells.size(); ++index)
      raster[cells[index]] += events[index]->event.p > 0 ? 1 : -1;
}

void Rasters::remark(std::string note) {
  constexpr size_t kMostRemarks = 10;
  if (remarks.size() < kMostRemarks)
    remarks.insert(std::move(note));
}

void Rasters::noteFields(const EventReader &reader, const Binner &binner) {
  for (std::string &note : reader.fields.checkAgainst(binner, reader.path))
    remark(std::move(note));
}

/// These notes are about one file, so in a folder they name it.
void Rasters::noteLosses(const EventReader &reader, std::span<const std::string> notes) {
  for (const std::string &note : notes)
    remark(reader.path == path ? note : fmt::format("{}: {}", reader.path, note));
}

void Rasters::finishSample(int64_t sample, const Binner &binner, Tally tally) {
  const auto [events, cutOff] = tally;
  if (const int64_t kept = events - cutOff;
      kept * 100 < events && !binner.binning().statesTimes()) {
    const std::unique_ptr<EventReader> reader = file->read(sample);
    const SampleTimes times(*reader, sample, binner);
    throw Error(
        reader->path,
        fmt::format("sample {} keeps {} of its {}{}: their times run from {} to {}, but the "
                    "binning has {} of {} s",
                    sample, kept, counted(events, "event"),
                    binner.binning().crop ? " within the crop" : "",
                    describeTime(binner, times.earliest), describeTime(binner, times.latest),
                    counted(steps(), "step"), binner.binning().valueOf("step")),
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
                              counted(steps(), "step")));
  if (wasClipped && !firstBinner.binning().clip)
    all.push_back(describeClipping(firstBinner));
  return all;
}

} // namespace snncc::formats
