#include "runtime/runner/Model.h"

#include "runtime/io/FromApi.h"
#include "runtime/runner/Console.h"

namespace snncc::runner {
namespace {

const char *orNull(const std::optional<std::string> &text) {
  return text ? text->c_str() : nullptr;
}

snncc_model_options modelOptionsOf(const Options &options) {
  snncc_model_options request;
  snncc_model_options_initialize(&request);
  request.weights_path = orNull(options.weights);
  request.device = orNull(options.device);
  request.isa = orNull(options.isa);
  return request;
}

/// Takes from `text` what comes before the separator, and the separator too.
std::string_view takeUntil(std::string_view &text, std::string_view separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + separator.size(), text.size()));
  return taken;
}

} // namespace

void check(snncc_status status) {
  if (status != SNNCC_OK)
    throw ApiError(status);
}

Diagnosis::Diagnosis(std::string_view diagnostic)
    : device(takeUntil(diagnostic, ": error: ")), cause(takeUntil(diagnostic, "\n  note: ")),
      cure(diagnostic) {}

const snncc_description &description() {
  const snncc_description *described = nullptr;
  check(snncc_describe(&described));
  return *described;
}

io::Port inputPort() { return io::toPort(*description().input); }

io::Port outputPort() { return io::toPort(*description().output); }

std::optional<io::Binning> storedBinning() {
  const snncc_binning *stored = description().binning;
  return stored ? std::optional(io::toBinning(*stored)) : std::nullopt;
}

int64_t inputStepBytes() {
  const snncc_port &port = *description().input;
  return port.elements * (port.kind == SNNCC_KIND_REAL ? sizeof(float) : 1);
}

int64_t outputElements() { return description().output->elements; }

bool hasClasses() { return description().output->part_count <= 1; }

Survey surveyDevices(const Options &options) {
  const snncc_model_options request = modelOptionsOf(options);
  const snncc_survey *survey = nullptr;
  check(snncc_survey_create(&request, &survey));
  return {survey, snncc_survey_release};
}

Model::Model(const Options &options, double gain)
    : handle(nullptr, snncc_model_release), isDeviceNamed(options.namesDevice()) {
  snncc_model_options request = modelOptionsOf(options);
  request.counts_synapses = options.stats;
  request.synaptic_gain = gain;
  snncc_model *model = nullptr;
  check(snncc_model_load(&request, &model));
  handle.reset(model);
  if (const char *reason = snncc_model_fallback_reason(model))
    noteFallback(reason);
}

void Model::moveToCpu(const ApiError &reason) {
  snncc_model *model = nullptr;
  check(snncc_model_on_cpu(get(), &model));
  handle.reset(model);
  noteFallback(reason.what());
}

void Model::noteFallback(std::string_view reason) const {
  const Diagnosis diagnosis(reason);
  printNote(io::concat("using ", isOnGpu() ? device() : "the CPU", " instead of ", diagnosis.device,
                       ": ", diagnosis.cause, diagnosis.cure.empty() ? "" : "; ", diagnosis.cure));
}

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

void Session::nudge(const Nudge &nudge) {
  check(snncc_session_nudge(handle.get(), nudge.layer, nudge.share));
}

std::span<const float> Session::read() {
  check(snncc_session_read(handle.get(), samples.count, readouts.data()));
  return std::span(readouts).first(samples.count * width);
}

} // namespace snncc::runner
