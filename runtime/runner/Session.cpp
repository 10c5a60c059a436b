#include "runtime/runner/Session.h"

#include "runtime/runner/Console.h"

namespace snncc::runner {

Session::Session(const Model &model, const Options &options, int64_t wantedBatch,
                 std::string source)
    : handle(nullptr, snncc_session_release), source(std::move(source)), width(outputElements()) {
  snncc_session_options request;
  snncc_session_options_initialize(&request);
  request.max_samples = wantedBatch;
  request.threads = options.threads.value_or(0);
  request.readout = static_cast<size_t>(options.summary());
  snncc_session *session = nullptr;
  while (const snncc_status status = snncc_session_create(model.get(), &request, &session)) {
    if (status != SNNCC_ERROR_DEVICE_MEMORY || request.max_samples == 1)
      throw ApiError(status);
    request.max_samples /= 2;
  }
  handle.reset(session);
  readouts.resize(request.max_samples * width);
  if (batch() < wantedBatch)
    printNote(io::concat(model.device(), " has too little free memory for a batch of ", wantedBatch,
                         "; using ", batch()));
}

void Session::start(io::Range range) {
  samples = range;
  check(snncc_session_reset(handle.get()));
}

void Session::advance(const io::InputWindow &input, int64_t steps, const StepOutput &output,
                      const StepOutput &probes) {
  snncc_window window;
  snncc_window_initialize(&window);
  window.samples = samples.count;
  window.steps = steps;
  window.input = input.data;
  window.input_sample_stride = input.sampleStride;
  window.output = output.data;
  window.output_sample_stride = output.sampleStride * sizeof(float);
  window.output_step_stride = output.stepStride * sizeof(float);
  window.probes = probes.data;
  window.probe_sample_stride = probes.sampleStride * sizeof(float);
  window.probe_step_stride = probes.stepStride * sizeof(float);
  const snncc_status status = snncc_session_advance(handle.get(), &window);
  if (status == SNNCC_ERROR_OVERFLOW) {
    // The library's own message counts samples from the start of the batch.
    const snncc_fault &fault = *snncc_session_fault(handle.get());
    throw io::Error(source,
                    io::concat("sample ", samples.first + fault.sample, ": a neuron of layer '",
                               fault.layer, "' left the range of 0 to 255 spikes in one step"),
                    "check the scale of the input, and the layer's threshold and reset");
  }
  check(status);
}

std::span<const float> Session::read() {
  check(snncc_session_read(handle.get(), samples.count, readouts.data()));
  return std::span(readouts).first(samples.count * width);
}

} // namespace snncc::runner
