// Loads the model on the device that the options choose.
#pragma once

#include "runtime/runner/Api.h"
#include "runtime/runner/Options.h"

#include <memory>

namespace snncc::runner {

using Survey = std::unique_ptr<const snncc_survey, decltype(&snncc_survey_release)>;
Survey surveyDevices(const Options &options);

/// Says on standard error when it leaves a GPU for another device.
class Model {
public:
  /// `gain` is the C API's `synaptic_gain`.
  explicit Model(const Options &options, double gain = 0);

  const snncc_model *get() const { return handle.get(); }
  const char *device() const { return snncc_model_device(get()); }
  bool isOnGpu() const { return std::string_view(device()) != "cpu"; }

  /// The options, with the binning of the model's weights where they give none of their own.
  Options complete(Options options) const;

  /// Calls `work`. If a GPU that the user did not name fails in it, moves to the CPU and calls it
  /// again.
  auto withFallback(auto work) {
    try {
      return work();
    } catch (const ApiError &error) {
      if (!error.blamesDevice() || !isOnGpu() || isDeviceNamed)
        throw;
      moveToCpu(error);
    }
    return work();
  }

private:
  void moveToCpu(const ApiError &reason);
  void noteFallback(std::string_view reason) const;

  std::unique_ptr<snncc_model, decltype(&snncc_model_release)> handle;
  bool isDeviceNamed;
};

} // namespace snncc::runner
