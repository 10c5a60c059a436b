#include "runtime/session/EventRaster.h"

#include "runtime/formats/FromApi.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace snncc::runtime {
namespace {

/// Steps that run together go faster, until their input outgrows the cache.
constexpr size_t kRasterBytes = 32 << 10;

} // namespace

EventRaster::EventRaster(const Program &program, const formats::Binning &binning)
    : bins(binning, formats::toPort(*program.description().input), program.name()),
      times(bins, program.name()), kind(formats::toPort(*program.description().input).kind),
      channels(program.description().input->elements), rowBytes(program.inputStepBytes()),
      capacity(std::max<size_t>(kRasterBytes / rowBytes, 1)), rows((capacity + 1) * rowBytes) {}

void EventRaster::add(const formats::Event &event) {
  const size_t channel = bins.channelOf(event);
  const float count = countOf(channel);
  if (bins.isSigned())
    setCount(channel, event.p > 0 ? count + 1 : count - 1);
  else if (count < static_cast<float>(bins.clip()))
    setCount(channel, count + 1);
  else
    ++clipped;
  ++pending;
}

void EventRaster::endSteps(uint64_t steps) {
  if (bins.isSigned() && pending > static_cast<uint64_t>(bins.clip()))
    clipped += bins.clipSigned({reinterpret_cast<float *>(row(ended)), channels});
  ended += std::min<uint64_t>(steps, capacity - ended);
  pending = 0;
}

void EventRaster::dropEndedSteps() {
  std::memmove(row(0), row(ended), rowBytes);
  std::memset(row(1), 0, ended * rowBytes);
  ended = 0;
}

void EventRaster::reset() {
  std::memset(row(0), 0, (ended + 1) * rowBytes);
  ended = pending = late = clipped = 0;
  times.reset();
}

SavedEvents EventRaster::save() const {
  if (times.history().events == 0)
    return {};
  SavedEvents saved{binning().stepNanoseconds, late, pending, {}, times.history()};
  for (size_t channel = 0; pending && channel < channels; ++channel)
    saved.input.push_back(countOf(channel));
  return saved;
}

void EventRaster::restore(const SavedEvents &saved, int64_t stepInProgress) {
  reset();
  for (size_t channel = 0; channel < saved.input.size(); ++channel)
    setCount(channel, saved.input[channel]);
  pending = saved.pending;
  late = saved.late;
  if (saved.history)
    times.restore(*saved.history);
  else if (saved.stepNanoseconds)
    times.restoreAt(stepInProgress);
}

float EventRaster::countOf(size_t channel) const {
  const uint8_t *current = &rows[ended * rowBytes];
  if (kind != formats::ValueKind::Real)
    return current[channel];
  float count = 0;
  std::memcpy(&count, current + channel * sizeof(count), sizeof(count));
  return count;
}

void EventRaster::setCount(size_t channel, float count) {
  formats::storeValue(kind, row(ended), channel, count);
}

} // namespace snncc::runtime
