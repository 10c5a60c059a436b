// What a back end gives the core: a device that holds the weights, and executors that hold state.
#pragma once

#include "runtime/abi/Program.h"

#include <limits>
#include <memory>
#include <optional>
#include <span>

namespace snncc::core {

/// The steps of some samples in the caller's memory. Strides are in bytes.
template <typename Byte> struct Strided {
  Byte *data = nullptr;
  size_t sampleStride = 0;
  size_t stepStride = 0;

  Byte *at(size_t sample, size_t step) const {
    return data + sample * sampleStride + step * stepStride;
  }
  /// Null without data.
  float *floatsAt(size_t sample, size_t step) const {
    return data ? reinterpret_cast<float *>(at(sample, step)) : nullptr;
  }
};

/// At least one step of an executor's first samples.
struct Work {
  size_t samples = 0;
  size_t steps = 0;
  /// The samples below this go on from their state. The executor resets the others first.
  size_t resumedSamples = 0;
  Strided<const uint8_t> input;
  /// Each is without data if it is not wanted.
  Strided<uint8_t> output;
  Strided<uint8_t> probes;

  bool records() const { return output.data || probes.data; }
};

/// A summary before its first step.
inline double initialSummary(abi::Reduction reduction) {
  return reduction == abi::Reduction::Max ? -std::numeric_limits<double>::infinity() : 0;
}

struct Fault {
  size_t sample = 0;
  /// As generated code returns it.
  int32_t code = 0;
};

/// Holds the state and the summary of a fixed number of samples.
class Executor {
public:
  virtual ~Executor() = default;

  /// Returns the fault of the lowest sample that had one. Throws if the device fails.
  virtual std::optional<Fault> advance(const Work &work) = 0;

  /// One value for each element of the output, valid until the next advance.
  virtual const double *summary(size_t sample) = 0;

  /// Puts the summaries of the first `samples` samples as they were before their first step.
  virtual void restartSummaries(size_t samples) = 0;

  /// As gatherState gives them. On a CPU, the first sample is at rest before it takes a step.
  /// Any other must have taken one.
  virtual void readState(size_t sample, std::span<float> values) = 0;

  /// Afterwards the sample counts as having taken a step. So must all before it.
  virtual void writeState(size_t sample, std::span<const float> values,
                          std::span<const double> summary) = 0;

  virtual size_t threads() const = 0;
};

struct ExecutorOptions {
  size_t samples = 1;
  size_t threads = 1;
  abi::Reduction reduction = abi::Reduction::Sum;
};

/// The sizes at which a device's code takes another path, and which a self-test must therefore
/// pass. A row is one step of one sample.
struct Tiling {
  /// The most that a thread, a warp or a fused kernel takes at once.
  size_t tileSamples = 1;
  size_t tileRows = 1;
  /// The most that the first thread block of any launch takes.
  size_t blockSamples = 1;
  size_t blockRows = 1;
  /// The steps that go through one layer before the next layer has its turn, if that is fixed.
  size_t blockSteps = 0;
};

/// Immutable. It must outlive its executors.
class Device {
public:
  virtual ~Device() = default;

  /// "cpu" or "cuda:N".
  virtual const char *name() const = 0;

  /// Whether it gives the same bits as every other such device.
  virtual bool isReproducible() const = 0;

  virtual Tiling tiling() const = 0;

  virtual std::unique_ptr<Executor> makeExecutor(const ExecutorOptions &options) const = 0;
};

} // namespace snncc::core
