#include "runtime/runner/evaluate/Batches.h"

#include "runtime/runner/console/Console.h"

#include <array>

namespace snncc::runner {

const char *nameOf(Readout readout) {
  constexpr std::array kNames{"sum", "mean", "max", "last", "steps", "first-spike", "softmax-sum"};
  return kNames[static_cast<size_t>(readout)];
}

snncc_readout summaryFor(std::optional<Readout> readout) {
  const bool isReduced = outputPort().hasReduced();
  if (readout.value_or(Readout::Steps) == Readout::Steps)
    return isReduced ? SNNCC_READOUT_LAST : SNNCC_READOUT_SUM;
  if (isReduced && readout != Readout::Last)
    throw Error("--readout", "the model summarises its output over time itself", "leave it out");
  return static_cast<snncc_readout>(std::min(*readout, Readout::Last));
}

Batches::Batches(const LoadedModel &model, const BatchOptions &options, int64_t wantedBatch,
                 std::string source)
    : handle(nullptr, snncc_session_release), source(std::move(source)), width(outputElements()) {
  for (size_t batch = wantedBatch; !handle; batch /= 2) {
    try {
      handle = model.createSession({.max_samples = batch,
                                    .threads = static_cast<size_t>(options.threads.value_or(0)),
                                    .readout = summaryFor(options.readout)});
      readouts.resize(batch * width);
    } catch (const Error &error) {
      if (error.status != SNNCC_ERROR_DEVICE_MEMORY || batch == 1)
        throw;
    }
  }
  if (batch() < wantedBatch)
    printNote(fmt::format("{} has too little free memory for a batch of {}; using {}",
                          model.device(), wantedBatch, batch()));
}

void Batches::start(Range range) {
  samples = range;
  check(snncc_session_reset(handle.get()));
}

void Batches::advance(const InputChunk &input, int64_t steps, const StepOutput &output,
                      const StepOutput &probes) {
  snncc_window chunk{.size = sizeof(chunk)};
  chunk.samples = samples.count;
  chunk.steps = steps;
  chunk.input = input.data;
  chunk.input_sample_stride = input.sampleStride;
  chunk.output = output.data;
  chunk.output_sample_stride = output.sampleStride * sizeof(float);
  chunk.output_step_stride = output.stepStride * sizeof(float);
  chunk.probes = probes.data;
  chunk.probe_sample_stride = probes.sampleStride * sizeof(float);
  chunk.probe_step_stride = probes.stepStride * sizeof(float);
  const snncc_status status = snncc_session_advance(handle.get(), &chunk);
  if (status == SNNCC_ERROR_OVERFLOW) {
    // The library's own message counts samples from the start of the batch.
    const snncc_fault &fault = *snncc_session_fault(handle.get());
    throw Error(
        source,
        fmt::format(
            "sample {}: a neuron of layer '{}' left the range of 0 to 255 spikes in one step",
            samples.first + fault.sample, fault.layer),
        "check the scale of the input, and the layer's threshold and reset");
  }
  check(status);
}

std::span<const float> Batches::read() {
  check(snncc_session_read(handle.get(), samples.count, readouts.data()));
  return std::span(readouts).first(samples.count * width);
}

} // namespace snncc::runner
