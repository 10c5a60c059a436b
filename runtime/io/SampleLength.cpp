#include "runtime/io/SampleLength.h"

#include "runtime/io/OrderedEvents.h"
#include "runtime/io/Text.h"
#include "runtime/io/UnlikelyEvents.h"

namespace snncc::io {
namespace {

/// Nothing unless all the events lie in the first hundredth of the sample.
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
                concat(file.samples() > 1 ? "each sample has up to " : "the sample has ", most,
                       " events, ", describeCrowding(binner)),
                adviseOnTimes(binner));
}

void refuseLongSilence(const std::string &path, const EventFile &file, int64_t sample,
                       const Binner &binner) {
  OrderedEvents events(file, sample, binner);
  for (int64_t lastStep = 0; const TimedEvent *next = events.peek(); events.pop()) {
    const int64_t step = binner.stepOf(next->ticks);
    if (step - lastStep > kLongestSilence)
      throw Error(path,
                  concat("sample ", sample, ": t is ", describeTime(binner, next->event.t),
                         ", which follows a silence of over ", kLongestSilence, " steps"),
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
                concat("an event at t = ", describeTime(binner, times.latest),
                       " makes a sample longer than ", Binning::kLargestCount, " steps"),
                concat(kStateTimes, ", or give steps=N"));
  // So it is with the times of a clock that was running long before the sample.
  if (!binner.binning().statesTimes() && times.events >= kTellingEvents &&
      firstStep > 100 * (lastStep - firstStep + 1))
    throw Error(path,
                concat("sample ", sample, " is silent for ", firstStep, " of its ", lastStep + 1,
                       " steps, up to t = ", describeTime(binner, times.earliest)),
                adviseOnTimes(binner));
  return lastStep + 1;
}

} // namespace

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

} // namespace snncc::io
