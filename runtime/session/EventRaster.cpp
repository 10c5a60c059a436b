#include "runtime/session/EventRaster.h"

#include "runtime/formats/FromApi.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace snncc::runtime {
namespace {

/// Steps that run together go faster, until their input outgrows the cache.
constexpr size_t kRasterBytes = 32 << 10;

constexpr size_t kBlock = 256;

} // namespace

EventRaster::EventRaster(const Program &program, const formats::Binning &binning)
    : bins(binning, formats::toPort(*program.description().input), program.name()),
      times(bins, program.name()), kind(formats::toPort(*program.description().input).kind),
      channels(program.description().input->elements), rowBytes(program.inputStepBytes()),
      capacity(std::max<size_t>(kRasterBytes / rowBytes, 1)), rows((capacity + 1) * rowBytes) {}

void EventRaster::add(const snncc_event &event) {
  if (bins.keeps(formats::toEvent(event)))
    addAll(std::array{&event});
  ++pending;
}

size_t EventRaster::takeRoutine(std::span<const snncc_event> events, int64_t stepInProgress) {
  const Range routine = times.routineTimes(stepInProgress);
  formats::SeenPolarities polarities = times.history().polarities;
  const bool takesBothPolarities = !bins.lacksPolarityKey();
  std::array<const snncc_event *, kBlock> kept;
  size_t keptCount = 0;
  size_t taken = 0;
  for (const snncc_event &given : events.first(std::min(events.size(), kBlock))) {
    const formats::Event event = formats::toEvent(given);
    if (event.t < routine.first || event.t >= routine.end() || !bins.admits(event))
      break;
    const bool isKept = bins.keeps(event);
    formats::SeenPolarities own;
    own.add(event);
    const int64_t bits = polarities.bits | (isKept ? own.bits : 0);
    if (!takesBothPolarities && bits != polarities.bits)
      break;
    polarities.bits = bits;
    kept[keptCount] = &given;
    keptCount += isKept ? 1 : 0;
    ++taken;
  }
  if (taken == 0)
    return 0;
  addAll(std::span(kept).first(keptCount));
  pending += taken;
  times.take({.events = static_cast<int64_t>(taken),
              .cropped = static_cast<int64_t>(taken - keptCount),
              .lastTime = events[taken - 1].t,
              .polarities = polarities});
  return taken;
}

void EventRaster::addAll(std::span<const snncc_event *const> events) {
  std::array<int64_t, kBlock> room;
  const std::span cells = std::span(room).first(events.size());
  for (size_t index = 0; index < cells.size(); ++index)
    cells[index] = bins.channelOf(formats::toEvent(*events[index]));
  auto *reals = reinterpret_cast<float *>(row(ended));
  if (bins.isSigned())
    for (size_t index = 0; index < cells.size(); ++index)
      reals[cells[index]] += events[index]->p > 0 ? 1 : -1;
  else
    clipped +=
        kind == formats::ValueKind::Real ? bins.count(reals, cells) : bins.count(row(ended), cells);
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
