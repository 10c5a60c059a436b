#include "runtime/core/Session.h"

#include "runtime/core/FloatMode.h"
#include "runtime/cpu/Host.h"
#include "runtime/io/Text.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace snncc::core {
namespace {

using io::concat;

constexpr float kCanonicalNan = std::bit_cast<float>(0x7fc00000U);

abi::Reduction reductionFor(snncc_readout readout) {
  return readout == SNNCC_READOUT_MAX    ? abi::Reduction::Max
         : readout == SNNCC_READOUT_LAST ? abi::Reduction::Last
                                         : abi::Reduction::Sum;
}

/// Fills in the strides that the caller left at zero.
template <typename Byte>
Strided<Byte> withDefaults(Strided<Byte> given, size_t steps, size_t stepBytes) {
  given.stepStride = given.stepStride ? given.stepStride : stepBytes;
  given.sampleStride = given.sampleStride ? given.sampleStride : steps * given.stepStride;
  return given;
}

template <typename Byte> bool isAligned(const Strided<Byte> &buffer, size_t alignment) {
  const auto address = reinterpret_cast<uintptr_t>(buffer.data);
  return (address | buffer.sampleStride | buffer.stepStride) % alignment == 0;
}

/// Generated code tells only that a sample's input held something other than a spike.
std::string locateNonSpike(const Work &work, size_t sample, size_t channels, uint64_t firstStep) {
  for (size_t step = 0; step < work.steps; ++step)
    for (size_t channel = 0; channel < channels; ++channel)
      if (const uint8_t value = work.input.at(sample, step)[channel]; value > 1)
        return concat("sample ", sample, ", step ", firstStep + step, ", channel ", channel,
                      " holds ", value);
  return concat("sample ", sample, " changed while it was being read");
}

} // namespace

Session::Session(std::shared_ptr<const Model> model, const snncc_session_options &options)
    : model(std::move(model)) {
  if (options.readout > SNNCC_READOUT_LAST)
    throw misuse(concat("unknown readout ", options.readout));
  readout = static_cast<snncc_readout>(options.readout);
  const size_t samples = std::max<size_t>(options.max_samples, 1);
  const size_t threads = options.threads ? options.threads : cpu::availableCores();
  executor = this->model->device().makeExecutor({.samples = samples,
                                                 .threads = std::min(threads, samples),
                                                 .reduction = reductionFor(readout)});
  stepsTaken.resize(samples);
}

void Session::advance(const snncc_window &window) {
  checkUsable(window.samples);
  if (window.samples == 0 || window.steps == 0)
    return;
  const Work work = plan(window);
  isInterrupted = true;
  if (const std::optional<Fault> fault = executor->advance(work))
    throw recordFault(*fault, work);
  isInterrupted = false;
  for (size_t sample = 0; sample < work.samples; ++sample)
    stepsTaken[sample] += work.steps;
  startedSamples = std::max(startedSamples, work.samples);
}

void Session::read(size_t samples, float *readouts) {
  checkUsable(samples);
  if (samples > startedSamples)
    throw misuse(concat("sample ", startedSamples, " has taken no step, so it has no readout"));
  const StandardFloatMode floatMode;
  for (size_t sample = 0; sample < samples; ++sample) {
    const double *summary = executor->summary(sample);
    const auto steps = static_cast<double>(stepsTaken[sample]);
    for (size_t i = 0; i < program().outputElements(); ++i) {
      const double value = readout == SNNCC_READOUT_MEAN ? summary[i] / steps : summary[i];
      *readouts++ = std::isnan(value) ? kCanonicalNan : static_cast<float>(value);
    }
  }
}

void Session::reset() {
  std::fill_n(stepsTaken.begin(), startedSamples, 0);
  startedSamples = 0;
  lastFault.reset();
  isInterrupted = false;
}

Error Session::misuse(std::string_view cause) const {
  return {SNNCC_ERROR_ARGUMENT, program().name(), cause};
}

void Session::checkUsable(size_t samples) const {
  if (isInterrupted)
    throw misuse("the session has had a fault or a failure, and must be reset");
  if (samples > stepsTaken.size())
    throw misuse(concat("the call is for ", samples, " samples, but the session's max_samples is ",
                        stepsTaken.size()));
}

Work Session::plan(const snncc_window &window) const {
  const Work work{
      .samples = window.samples,
      .steps = window.steps,
      .resumedSamples = startedSamples,
      .input = withDefaults<const uint8_t>({static_cast<const uint8_t *>(window.input),
                                            window.input_sample_stride, window.input_step_stride},
                                           window.steps, program().inputStepBytes()),
      .output = withDefaults<uint8_t>({reinterpret_cast<uint8_t *>(window.output),
                                       window.output_sample_stride, window.output_step_stride},
                                      window.steps, program().outputStepBytes())};
  if (!work.input.data)
    throw misuse("the window has no input");
  if (!isAligned(work.input, program().inputElementBytes()) ||
      !isAligned(work.output, alignof(float)))
    throw misuse("the window has a pointer or a stride that is not aligned for floats");
  return work;
}

Error Session::recordFault(const Fault &fault, const Work &work) {
  lastFault = snncc_fault{.size = sizeof(snncc_fault), .sample = fault.sample};
  if (fault.code == abi::kFaultBadInput)
    return {SNNCC_ERROR_INPUT, program().name(),
            concat(locateNonSpike(work, fault.sample, program().inputStepBytes(),
                                  stepsTaken[fault.sample]),
                   ", but the model takes spikes (0 or 1)")};
  lastFault->layer =
      program().descriptor().layers()->Get(fault.code - abi::kFaultFirstLayer)->c_str();
  return {SNNCC_ERROR_OVERFLOW, program().name(),
          concat("sample ", fault.sample, ": a neuron of layer '", lastFault->layer,
                 "' left the range of 0 to 255 spikes in one step")};
}

} // namespace snncc::core
