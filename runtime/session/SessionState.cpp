// The part of a session that saves, restores, restarts and nudges its state.
#include "runtime/device/FloatMode.h"
#include "runtime/session/Session.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <cmath>

namespace snncc::runtime {
namespace {

const char *nameOf(abi::Reduction reduction) {
  return reduction == abi::Reduction::Sum   ? "sum or mean"
         : reduction == abi::Reduction::Max ? "max"
                                            : "last";
}

void nudgeVoltages(std::span<float> voltages, double share) {
  // A neuron at zero must move too, on the scale of its layer.
  float largest = 0;
  for (const float voltage : voltages)
    largest = std::max(largest, std::abs(voltage));
  const float least = largest > 0 ? std::min(largest, 1.0F) : 1;
  for (float &voltage : voltages)
    if (std::isfinite(voltage))
      voltage = static_cast<float>(voltage + share * std::max(std::abs(voltage), least));
}

std::string describeStep(int64_t nanoseconds) {
  return formats::Binning{.stepNanoseconds = nanoseconds}.text();
}

} // namespace

size_t Session::stateSize() const {
  return SavedState::encodedSize(program(), stepCounts.size(), raster.has_value(),
                                 raster.has_value());
}

size_t Session::save(std::span<uint8_t> room) {
  checkUsable(0);
  SavedState saved{.reduction = reduction, .events = raster ? raster->save() : SavedEvents()};
  const size_t size = SavedState::encodedSize(program(), startedSamples, pendingEvents() > 0,
                                              saved.events.history.has_value());
  if (room.size() < size)
    throw misuse(
        fmt::format("the state takes {} bytes, but there is room for {}", size, room.size()));

  const StandardFloatMode floatMode;
  for (size_t sample = 0; sample < startedSamples; ++sample) {
    SavedSample &own =
        saved.samples.emplace_back(stepCounts[sample].steps, stepCounts[sample].readoutSteps);
    for (const double value : std::span(executor->summary(sample), program().outputElements()))
      own.summary.push_back(withCanonicalNan(value));
    own.values.resize(program().description().state_count);
    executor->readState(sample, own.values);
  }
  saved.encode(program(), room.first(size));
  return size;
}

void Session::restore(std::span<const uint8_t> bytes) {
  const StandardFloatMode floatMode;
  SavedState saved = SavedState::decode(program(), bytes);
  checkFits(saved);

  reset();
  isInterrupted = true;
  for (SavedSample &own : saved.samples) {
    if (own.readoutSteps == 0)
      std::ranges::fill(own.summary, initialSummary(reduction));
    executor->writeState(startedSamples, own.values, own.summary);
    stepCounts[startedSamples++] = {own.steps, own.readoutSteps};
  }
  if (raster)
    raster->restore(saved.events, static_cast<int64_t>(stepCounts.front().steps));
  isInterrupted = false;
}

void Session::restartNeurons(size_t sample, bool restartsReadout) {
  checkUsable(0);
  if (sample >= stepCounts.size())
    throw misuse(
        fmt::format("there is no sample {}, as max_samples is {}", sample, stepCounts.size()));
  if (sample >= startedSamples)
    return;
  if (!atRest)
    atRest = model->stateAtRest();
  isInterrupted = true;
  const double *sums = executor->summary(sample);
  keptSummary.assign(sums, sums + program().outputElements());
  if (restartsReadout) {
    std::ranges::fill(keptSummary, initialSummary(reduction));
    stepCounts[sample].readoutSteps = 0;
  }
  const StandardFloatMode floatMode;
  executor->writeState(sample, *atRest, keptSummary);
  isInterrupted = false;
}

void Session::nudge(size_t layer, double share) {
  checkUsable(0);
  const std::span layers = program().voltages();
  if (layer >= layers.size() || !std::isfinite(share))
    throw misuse(fmt::format("a nudge takes a finite share, and a layer below {}", layers.size()));

  const StandardFloatMode floatMode;
  std::vector<float> values(program().description().state_count);
  isInterrupted = true;
  for (size_t sample = 0; sample < startedSamples; ++sample) {
    const double *sums = executor->summary(sample);
    const std::vector<double> summary(sums, sums + program().outputElements());
    executor->readState(sample, values);
    nudgeVoltages(std::span(values).subspan(layers[layer]->first, layers[layer]->count), share);
    executor->writeState(sample, values, summary);
  }
  isInterrupted = false;
}

void Session::getState(float *values) {
  checkUsable(0);
  const size_t count = program().description().state_count;
  if (startedSamples == 0 || (count > 0 && !values))
    throw misuse("getting a state takes room for it, and a sample that has taken a step");
  const StandardFloatMode floatMode;
  executor->readState(0, {values, count});
}

void Session::setState(const float *values) {
  const size_t count = program().description().state_count;
  if (count > 0 && !values)
    throw misuse("the state is NULL");
  const std::span state(values, count);
  for (const abi::StatePart *part : *program().descriptor().state_parts())
    if (const auto largest = static_cast<float>(part->largest()); largest > 0)
      for (const float value : state.subspan(part->first(), part->rows() * part->elements()))
        if (value < 0 || value > largest || value != std::floor(value))
          throw misuse(fmt::format("{} cannot hold {}", part->description()->string_view(),
                                   describeNumber(value)));

  const StandardFloatMode floatMode;
  reset();
  isInterrupted = true;
  executor->writeState(0, state,
                       std::vector<double>(program().outputElements(), initialSummary(reduction)));
  stepCounts[startedSamples++] = {.steps = 1};
  isInterrupted = false;
}

void Session::checkFits(const SavedState &saved) const {
  const auto refusal = [&](std::string_view cause, std::string_view note) {
    return Error(SNNCC_ERROR_STATE, program().name(), fmt::format("the saved state {}", cause),
                 note);
  };
  if (saved.samples.size() > stepCounts.size())
    throw refusal(
        fmt::format("has {} samples, but the session holds {}", saved.samples.size(),
                    stepCounts.size()),
        "restore it into a session with a larger max_samples, or give stream the same --hop");
  if (sharesInput && !saved.samples.empty() && saved.samples.size() < stepCounts.size())
    throw refusal(fmt::format("has {}, but {} share the session's input",
                              counted(std::ssize(saved.samples), "sample"), stepCounts.size()),
                  "restore it into a session with that max_samples, or give stream the same --hop");
  if (saved.reduction != reduction &&
      std::ranges::any_of(saved.samples, &SavedSample::readoutSteps))
    throw refusal(fmt::format("is part way through the readout {}, not {}", nameOf(saved.reduction),
                              nameOf(reduction)),
                  "resume with the readout that it was saved with");
  const int64_t step = saved.events.stepNanoseconds;
  if (raster ? step && step != raster->binning().stepNanoseconds : saved.events.pending > 0)
    throw refusal(
        fmt::format("has binned events with {}, but the session has {}", describeStep(step),
                    raster ? describeStep(raster->binning().stepNanoseconds) : "no binning"),
        "resume with the binning that it was saved with");
  if (raster && saved.events.history &&
      saved.events.history->tickNanoseconds != raster->clock().history().tickNanoseconds)
    throw refusal(fmt::format("has binned events whose unit was {}",
                              raster->binning().timeUnit() == formats::TimeUnit::Microsecond
                                  ? "not us"
                                  : "us"),
                  "resume with the binning that it was saved with");
  if (raster && saved.events.history &&
      saved.events.history->isSigned != raster->clock().history().isSigned)
    throw refusal(fmt::format("has binned events {} polarity=signed",
                              saved.events.history->isSigned ? "with" : "without"),
                  "resume with the binning that it was saved with");
}

} // namespace snncc::runtime
