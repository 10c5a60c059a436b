// The C API with owning handles and exceptions.
#pragma once

#include "runtime/runner/Options.h"

#include <memory>
#include <stdexcept>

namespace snncc::runner {

/// A failed call of the C API, with its diagnostic.
class ApiError : public std::runtime_error {
public:
  explicit ApiError(snncc_status status) : std::runtime_error(snncc_last_error()), status(status) {}

  bool blamesDevice() const {
    return status == SNNCC_ERROR_DEVICE || status == SNNCC_ERROR_DEVICE_MEMORY;
  }

  snncc_status status;
};

/// Throws unless the call has succeeded.
void check(snncc_status status);

/// The parts of a diagnostic about a device, which point into it.
struct Diagnosis {
  explicit Diagnosis(std::string_view diagnostic);

  std::string_view device;
  std::string_view cause;
  std::string_view cure;
};

const snncc_description &description();
io::Port inputPort();
io::Port outputPort();
std::optional<io::Binning> storedBinning();

/// Of one sample at one step.
int64_t inputStepBytes();
int64_t outputElements();

/// The largest value of several outputs means nothing.
bool hasClasses();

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

/// Where the output, or the probes, of each step go. Strides are in floats.
struct StepOutput {
  float *data = nullptr;
  int64_t sampleStride = 0;
  int64_t stepStride = 0;
};

/// A call of snncc_session_nudge ahead of each of some steps.
struct Nudge {
  size_t layer = 0;
  double share = 0;
  io::Range steps;
};

/// Runs a data set's samples a batch at a time.
class Session {
public:
  /// Takes a smaller batch if a GPU has no room for that one. `source` names the data set in
  /// diagnostics.
  Session(const Model &model, const Options &options, int64_t wantedBatch, std::string source);

  int64_t batch() const { return std::ssize(readouts) / width; }
  int64_t threads() const { return static_cast<int64_t>(snncc_session_threads(handle.get())); }

  /// Begins a batch. Diagnostics number its samples as `range` does.
  void start(io::Range range);
  void advance(const io::InputWindow &input, int64_t steps, const StepOutput &output = {},
               const StepOutput &probes = {});
  void nudge(const Nudge &nudge);
  /// Gives [samples][output elements], valid until the next call.
  std::span<const float> read();

private:
  std::unique_ptr<snncc_session, decltype(&snncc_session_release)> handle;
  std::string source;
  io::Range samples;
  int64_t width;
  std::vector<float> readouts;
};

} // namespace snncc::runner
