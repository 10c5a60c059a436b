// The part of a session that saves, restores, restarts and nudges its state.
#include "runtime/core/FloatMode.h"
#include "runtime/core/Session.h"
#include "runtime/core/Voltages.h"
#include "runtime/io/Text.h"

#include <algorithm>
#include <cmath>

namespace snncc::core {
namespace {

using io::concat;

const char *nameOf(abi::Reduction reduction) {
  return reduction == abi::Reduction::Sum   ? "sum or mean"
         : reduction == abi::Reduction::Max ? "max"
                                            : "last";
}

std::string describeStep(int64_t nanoseconds) {
  return io::Binning{.stepNanoseconds = nanoseconds}.text();
}

} // namespace

size_t Session::stateSize() const {
  return SavedState::encodedSize(program(), clocks.size(), raster.has_value(), raster.has_value());
}

size_t Session::save(std::span<uint8_t> room) {
  checkUsable(0);
  SavedState saved{.reduction = reduction, .events = raster ? raster->save() : SavedEvents()};
  const size_t size = SavedState::encodedSize(program(), startedSamples, pendingEvents() > 0,
                                              saved.events.history.has_value());
  if (room.size() < size)
    throw misuse(concat("the state takes ", size, " bytes, but there is room for ", room.size()));

  const StandardFloatMode floatMode;
  for (size_t sample = 0; sample < startedSamples; ++sample) {
    SavedSample &own =
        saved.samples.emplace_back(clocks[sample].steps, clocks[sample].readoutSteps);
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
    clocks[startedSamples++] = {own.steps, own.readoutSteps};
  }
  if (raster)
    raster->restore(saved.events, static_cast<int64_t>(clocks.front().steps));
  isInterrupted = false;
}

void Session::restartNeurons(size_t sample, bool restartsReadout) {
  checkUsable(0);
  if (sample >= clocks.size())
    throw misuse(concat("there is no sample ", sample, ", as max_samples is ", clocks.size()));
  if (sample >= startedSamples)
    return;
  if (!atRest)
    atRest = model->stateAtRest();
  isInterrupted = true;
  const double *sums = executor->summary(sample);
  keptSummary.assign(sums, sums + program().outputElements());
  if (restartsReadout) {
    std::ranges::fill(keptSummary, initialSummary(reduction));
    clocks[sample].readoutSteps = 0;
  }
  const StandardFloatMode floatMode;
  executor->writeState(sample, *atRest, keptSummary);
  isInterrupted = false;
}

void Session::nudge(size_t layer, double share) {
  checkUsable(0);
  const std::vector<const abi::StatePart *> layers = voltagesOf(program().descriptor());
  if (layer >= layers.size() || !std::isfinite(share))
    throw misuse(concat("a nudge takes a finite share, and a layer below ", layers.size()));

  const StandardFloatMode floatMode;
  std::vector<float> values(program().description().state_count);
  isInterrupted = true;
  for (size_t sample = 0; sample < startedSamples; ++sample) {
    const double *sums = executor->summary(sample);
    const std::vector<double> summary(sums, sums + program().outputElements());
    executor->readState(sample, values);
    nudgeVoltages(std::span(values).subspan(layers[layer]->first(), layers[layer]->elements()),
                  share);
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
          throw misuse(concat(part->description()->string_view(), " cannot hold ", value));

  const StandardFloatMode floatMode;
  reset();
  isInterrupted = true;
  executor->writeState(0, state,
                       std::vector<double>(program().outputElements(), initialSummary(reduction)));
  clocks[startedSamples++] = {.steps = 1};
  isInterrupted = false;
}

void Session::checkFits(const SavedState &saved) const {
  const auto refusal = [&](std::string_view cause, std::string_view note) {
    return Error(SNNCC_ERROR_STATE, program().name(), concat("the saved state ", cause), note);
  };
  if (saved.samples.size() > clocks.size())
    throw refusal(
        concat("has ", saved.samples.size(), " samples, but the session holds ", clocks.size()),
        "restore it into a session with a larger max_samples, or give stream the same --hop");
  if (sharesInput && !saved.samples.empty() && saved.samples.size() < clocks.size())
    throw refusal(concat("has ", io::counted(std::ssize(saved.samples), "sample"), ", but ",
                         clocks.size(), " share the session's input"),
                  "restore it into a session with that max_samples, or give stream the same --hop");
  if (saved.reduction != reduction &&
      std::ranges::any_of(saved.samples, &SavedSample::readoutSteps))
    throw refusal(concat("is part way through the readout ", nameOf(saved.reduction), ", not ",
                         nameOf(reduction)),
                  "resume with the readout that it was saved with");
  const int64_t step = saved.events.stepNanoseconds;
  if (raster ? step && step != raster->binning().stepNanoseconds : saved.events.pending > 0)
    throw refusal(concat("has binned events with ", describeStep(step), ", but the session has ",
                         raster ? describeStep(raster->binning().stepNanoseconds) : "no binning"),
                  "resume with the binning that it was saved with");
  if (raster && saved.events.history &&
      saved.events.history->tickNanoseconds != raster->clock().history().tickNanoseconds)
    throw refusal(
        concat("has binned events whose unit was ",
               raster->binning().timeUnit() == io::TimeUnit::Microsecond ? "not us" : "us"),
        "resume with the binning that it was saved with");
  if (raster && saved.events.history &&
      saved.events.history->isSigned != raster->clock().history().isSigned)
    throw refusal(concat("has binned events ", saved.events.history->isSigned ? "with" : "without",
                         " polarity=signed"),
                  "resume with the binning that it was saved with");
}

} // namespace snncc::core
