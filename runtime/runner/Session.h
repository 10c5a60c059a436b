#pragma once

#include "runtime/runner/Model.h"

#include <memory>
#include <span>
#include <vector>

namespace snncc::runner {

/// Where the output, or the probes, of each step go. Strides are in floats.
struct StepOutput {
  float *data = nullptr;
  int64_t sampleStride = 0;
  int64_t stepStride = 0;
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
