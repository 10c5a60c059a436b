#include "runtime/runner/Model.h"

#include "runtime/io/Text.h"

namespace snncc::runner {
namespace {

void check(snncc_status status) {
  if (status != SNNCC_OK)
    throw ApiError(status);
}

io::Port toPort(const snncc_port &port) {
  return {port.kind == SNNCC_KIND_SPIKES   ? io::ValueKind::Spikes
          : port.kind == SNNCC_KIND_COUNTS ? io::ValueKind::Counts
                                           : io::ValueKind::Real,
          io::Shape(port.shape, port.shape + port.rank)};
}

const char *orNull(const std::optional<std::string> &text) {
  return text ? text->c_str() : nullptr;
}

} // namespace

const snncc_description &description() {
  const snncc_description *described = nullptr;
  check(snncc_describe(&described));
  return *described;
}

io::Port inputPort() { return toPort(*description().input); }

io::Port outputPort() { return toPort(*description().output); }

int64_t inputStepBytes() {
  const snncc_port &port = *description().input;
  return port.elements * (port.kind == SNNCC_KIND_REAL ? sizeof(float) : 1);
}

int64_t outputElements() { return description().output->elements; }

Model loadModel(const Options &options) {
  snncc_model_options request;
  snncc_model_options_initialize(&request);
  request.weights_path = orNull(options.weights);
  request.device = orNull(options.device);
  request.isa = orNull(options.isa);
  snncc_model *model = nullptr;
  check(snncc_model_load(&request, &model));
  return {model, snncc_model_release};
}

Session::Session(const Model &model, const Options &options, int64_t batch, std::string source)
    : handle(nullptr, snncc_session_release), source(std::move(source)), width(outputElements()),
      readouts(batch * width) {
  snncc_session_options request;
  snncc_session_options_initialize(&request);
  request.max_samples = batch;
  request.threads = options.threads.value_or(0);
  request.readout = static_cast<size_t>(options.summary());
  snncc_session *session = nullptr;
  check(snncc_session_create(model.get(), &request, &session));
  handle.reset(session);
}

void Session::start(io::Range batch) {
  samples = batch;
  check(snncc_session_reset(handle.get()));
}

void Session::advance(const io::InputWindow &input, int64_t steps, const StepOutput &output) {
  snncc_window window;
  snncc_window_initialize(&window);
  window.samples = samples.count;
  window.steps = steps;
  window.input = input.data;
  window.input_sample_stride = input.sampleStride;
  window.output = output.data;
  window.output_sample_stride = output.sampleStride * sizeof(float);
  window.output_step_stride = output.stepStride * sizeof(float);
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
