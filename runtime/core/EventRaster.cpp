#include "runtime/core/EventRaster.h"

#include "runtime/io/FromApi.h"

#include <algorithm>
#include <cstring>

namespace snncc::core {
namespace {

/// Steps that run together go faster, until their input outgrows the cache.
constexpr size_t kRasterBytes = 32 << 10;

} // namespace

EventRaster::EventRaster(const Program &program, const io::Binning &binning)
    : bins(binning, io::toPort(*program.description().input), program.name()),
      step(binning.stepNanoseconds),
      holdsFloats(program.description().input->kind == SNNCC_KIND_REAL),
      channels(program.description().input->elements), rowBytes(program.inputStepBytes()),
      capacity(std::max<size_t>(kRasterBytes / rowBytes, 1)), rows((capacity + 1) * rowBytes) {}

void EventRaster::add(const io::Event &event) {
  const size_t channel = bins.channelOf(event);
  if (const float count = countOf(channel); count < static_cast<float>(bins.clip()))
    setCount(channel, count + 1);
  ++pending;
  hasTakenEvents = true;
}

void EventRaster::endSteps(uint64_t steps) {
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
  ended = pending = late = 0;
  hasTakenEvents = false;
}

SavedEvents EventRaster::save() const {
  SavedEvents saved{hasTakenEvents ? step : 0, late, pending, {}};
  for (size_t channel = 0; pending && channel < channels; ++channel)
    saved.input.push_back(countOf(channel));
  return saved;
}

void EventRaster::restore(const SavedEvents &saved) {
  reset();
  for (size_t channel = 0; channel < saved.input.size(); ++channel)
    setCount(channel, saved.input[channel]);
  pending = saved.pending;
  late = saved.late;
  hasTakenEvents = saved.stepNanoseconds != 0;
}

float EventRaster::countOf(size_t channel) const {
  const uint8_t *current = &rows[ended * rowBytes];
  if (!holdsFloats)
    return current[channel];
  float count = 0;
  std::memcpy(&count, current + channel * sizeof(count), sizeof(count));
  return count;
}

void EventRaster::setCount(size_t channel, float count) {
  if (holdsFloats)
    std::memcpy(row(ended) + channel * sizeof(count), &count, sizeof(count));
  else
    row(ended)[channel] = static_cast<uint8_t>(count);
}

} // namespace snncc::core
