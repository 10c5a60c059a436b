// Defines the readouts, and runs the samples of a data set through a session in batches.
#pragma once

#include "runtime/runner/evaluate/LoadedModel.h"

#include <span>
#include <vector>

namespace snncc::runner {

/// Each but `Steps` summarises the output over time. A session computes only the first four.
enum class Readout {
  Sum = SNNCC_READOUT_SUM,
  Mean = SNNCC_READOUT_MEAN,
  Max = SNNCC_READOUT_MAX,
  Last = SNNCC_READOUT_LAST,
  Steps,
  FirstSpike,
  SoftmaxSum,
};

/// Returns the word that --readout takes.
const char *nameOf(Readout readout);

/// Gives the summary over time that a session is to keep. Throws if the model has its own.
snncc_readout summaryFor(std::optional<Readout> readout);

struct BatchOptions {
  std::optional<int64_t> threads;
  /// These set the samples and the steps of a chunk.
  std::optional<int64_t> batch;
  std::optional<int64_t> chunk;
  std::optional<Readout> readout;
};

/// Where the output, or the probes, of each step go. Strides are in floats.
struct StepOutput {
  float *data = nullptr;
  int64_t sampleStride = 0;
  int64_t stepStride = 0;
};

/// Runs a data set's samples a batch at a time.
class Batches {
public:
  /// Takes a smaller batch if a GPU has no room for that one. `source` names the data set in
  /// diagnostics.
  Batches(const LoadedModel &model, const BatchOptions &options, int64_t wantedBatch,
          std::string source);

  int64_t batch() const { return std::ssize(readouts) / width; }
  int64_t threads() const { return static_cast<int64_t>(snncc_session_threads(handle.get())); }

  /// Begins a batch. Diagnostics number its samples as `range` does.
  void start(Range range);
  void advance(const InputChunk &input, int64_t steps, const StepOutput &output = {},
               const StepOutput &probes = {});
  /// Gives [samples][output elements], valid until the next call.
  std::span<const float> read();

private:
  SessionHandle handle;
  std::string source;
  Range samples;
  int64_t width;
  std::vector<float> readouts;
};

} // namespace snncc::runner
