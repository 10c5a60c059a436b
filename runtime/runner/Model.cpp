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

} // namespace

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

Options Model::complete(Options options) const {
  const snncc_binning *stated = snncc_model_binning(get());
  if (!stated)
    return options;
  const io::Binning given = options.format.binning.value_or(io::Binning());
  options.format.binning = io::toBinning(*stated).overriddenBy(given);
  if (options.format.binning != storedBinning().value_or(io::Binning()).overriddenBy(given))
    printNote(io::concat(snncc_model_weights_path(get()),
                         ": using the binning that these weights were made for, ",
                         io::toBinning(*stated).text()));
  return options;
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

} // namespace snncc::runner
