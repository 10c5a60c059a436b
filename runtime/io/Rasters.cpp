#include "runtime/io/Rasters.h"

#include "runtime/io/Text.h"

#include <algorithm>

namespace snncc::io {
namespace {

/// Returns whether the event was clipped away. Free of branches, as that is often anyone's guess.
template <typename T> bool addEvent(T &count, T clip) {
  const bool isFull = count >= clip;
  count += static_cast<T>(!isFull);
  return isFull;
}

} // namespace

Rasters::Rasters(const std::string &path, std::unique_ptr<EventFile> events, const Port &port,
                 const std::optional<Binning> &binning)
    : file(std::move(events)), binner(binnerFor(path, port, binning)), kind(port.kind),
      channels(elementCount(port.shape)), isClipGiven(binning->clip != 0),
      length(binning->steps ? binning->steps : stepsOfLongestSample(path)) {
  for (std::string &note : file->notes())
    remarks.insert(std::move(note));
}

int64_t Rasters::stepsOfLongestSample(const std::string &path) const {
  int64_t latest = 0;
  for (int64_t sample = 0; sample < file->samples(); ++sample)
    forEachEvent(*file->read(sample), sample, binner,
                 [&](const Event &event) { latest = std::max(latest, event.t); });
  if (binner.stepOf(latest) >= Binning::kLargestCount)
    throw Error(path,
                concat("an event at t = ", latest, " makes a sample longer than ",
                       Binning::kLargestCount, " steps"),
                "count microseconds from the start of each sample, or give --binning steps=N");
  return binner.stepOf(latest) + 1;
}

InputWindow Rasters::read(Range sampleRange, Range stepRange) {
  std::erase_if(cursors, [&](const auto &entry) {
    return entry.first < sampleRange.first || entry.first >= sampleRange.end() ||
           entry.second.nextStep > stepRange.first;
  });
  return kind == ValueKind::Real ? bin(sampleRange, stepRange, realBuffer)
                                 : bin(sampleRange, stepRange, byteBuffer);
}

template <typename T>
InputWindow Rasters::bin(Range sampleRange, Range stepRange, std::vector<T> &out) {
  const int64_t sampleSize = stepRange.count * channels;
  int64_t total = 0;
  if (__builtin_mul_overflow(sampleRange.count, sampleSize, &total))
    throw std::bad_alloc();
  out.resize(total);
  for (int64_t sample = 0; sample < sampleRange.count; ++sample) {
    // Clearing brings it into the cache, just ahead of the events.
    T *raster = &out[sample * sampleSize];
    std::fill_n(raster, sampleSize, T{});
    if (stepRange.count == length)
      binWholeSample(sampleRange.first + sample, raster);
    else
      binSteps(sampleRange.first + sample, stepRange, raster);
  }
  return {reinterpret_cast<const uint8_t *>(out.data()), sampleSize * int64_t{sizeof(T)}};
}

/// The usual case takes one pass, in which the order of the events does not matter.
template <typename T> [[gnu::flatten]] void Rasters::binWholeSample(int64_t sample, T *raster) {
  const std::unique_ptr<EventReader> reader = file->read(sample);
  noteFields(*reader);
  // Copies stay in registers, whereas any store of a byte might change a member.
  const Binner local = binner;
  int64_t cutOff = 0;
  bool clips = false;
  forEachEvent(*reader, sample, local, [&, steps = length, width = channels](const Event &event) {
    if (const int64_t step = local.stepOf(event.t); step < steps)
      clips |= addEvent<T>(raster[step * width + local.channelOf(event)], local.clip());
    else
      ++cutOff;
  });
  wasClipped |= clips;
  noteSample(sample, cutOff);
}

template <typename T> void Rasters::binSteps(int64_t sample, Range stepRange, T *raster) {
  if (!cursors.contains(sample)) {
    noteFields(*file->read(sample));
    cursors.emplace(sample, Cursor{OrderedEvents(*file, sample, binner)});
  }
  auto &[events, nextStep] = cursors.at(sample);
  const bool isLast = stepRange.end() == length;
  int64_t cutOff = 0;
  for (const Event *event = events.peek(); event; events.pop(), event = events.peek()) {
    const int64_t row = binner.stepOf(event->t) - stepRange.first;
    if (row >= stepRange.count && !isLast)
      break;
    if (row >= stepRange.count)
      ++cutOff;
    else if (row >= 0)
      wasClipped |= addEvent<T>(raster[row * channels + binner.channelOf(*event)], binner.clip());
  }
  nextStep = stepRange.end();
  if (isLast)
    noteSample(sample, cutOff);
}

void Rasters::noteFields(const EventReader &reader) {
  constexpr size_t kMostRemarks = 10;
  for (std::string &note : reader.fields.checkAgainst(binner, reader.path))
    if (remarks.size() < kMostRemarks)
      remarks.insert(std::move(note));
}

void Rasters::noteSample(int64_t sample, int64_t cutOff) {
  if (sample < firstUncounted)
    return;
  firstUncounted = sample + 1;
  eventsCutOff += cutOff;
  samplesCutShort += cutOff > 0 ? 1 : 0;
}

std::vector<std::string> Rasters::notes() const {
  std::vector<std::string> all(remarks.begin(), remarks.end());
  if (eventsCutOff > 0)
    all.push_back(concat("cut off ", counted(eventsCutOff, "event"), " of ",
                         counted(samplesCutShort, "sample"), ", past the binning's ",
                         counted(length, "step")));
  if (wasClipped && !isClipGiven)
    all.push_back(concat("counts were clipped to ", binner.clip(),
                         ", the most that the model's input holds; if that is meant, add clip=",
                         binner.clip(), " to the binning"));
  return all;
}

} // namespace snncc::io
