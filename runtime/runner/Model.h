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

  snncc_status status;
};

const snncc_description &description();
io::Port inputPort();
io::Port outputPort();

/// Of one sample at one step.
int64_t inputStepBytes();
int64_t outputElements();

using Model = std::unique_ptr<snncc_model, decltype(&snncc_model_release)>;
Model loadModel(const Options &options);

/// Where the output of each step goes. Strides are in floats.
struct StepOutput {
  float *data = nullptr;
  int64_t sampleStride = 0;
  int64_t stepStride = 0;
};

/// Runs a data set's samples a batch at a time.
class Session {
public:
  /// `source` names the data set in diagnostics.
  Session(const Model &model, const Options &options, int64_t batch, std::string source);

  int64_t threads() const { return static_cast<int64_t>(snncc_session_threads(handle.get())); }

  /// Begins a batch.
  void start(io::Range batch);
  void advance(const io::InputWindow &input, int64_t steps, const StepOutput &output = {});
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
