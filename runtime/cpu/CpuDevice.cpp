#include "runtime/cpu/CpuDevice.h"

#include "runtime/core/FloatMode.h"
#include "runtime/core/StateValues.h"
#include "runtime/cpu/Slots.h"
#include "runtime/cpu/ThreadPool.h"

#include <algorithm>
#include <cstring>

namespace snncc::cpu {
namespace {

class CpuDevice final : public core::Device {
public:
  CpuDevice(const core::Program &program, size_t index, const core::Weights &weights)
      : program(program), variant(*program.descriptor().cpu_variants()->Get(index)),
        kernels(program.cpuKernels(index)), prepared(1, variant.prepared_bytes()) {
    const core::StandardFloatMode floatMode;
    kernels.prepare(weights.arrays.data(), prepared[0]);
  }

  const char *name() const override { return "cpu"; }
  bool isReproducible() const override { return true; }
  core::Tiling tiling() const override { return {.blockSteps = variant.block_steps()}; }
  std::unique_ptr<core::Executor> makeExecutor(const core::ExecutorOptions &options) const override;

  const core::Program &program;
  const abi::CpuVariant &variant;
  const abi::CpuKernels &kernels;
  const Slots prepared;
};

void packRows(uint8_t *to, const uint8_t *from, size_t fromStride, size_t rows, size_t rowBytes) {
  for (size_t row = 0; row < rows; ++row)
    std::memcpy(to + row * rowBytes, from + row * fromStride, rowBytes);
}

/// A thread takes a sample through the whole window, so that its state stays in that core's cache.
class CpuExecutor final : public core::Executor {
public:
  CpuExecutor(const CpuDevice &device, const core::ExecutorOptions &options)
      : device(device), reduction(options.reduction), blockSteps(device.variant.block_steps()),
        inputBytes(device.program.inputStepBytes()),
        recordedBytes(device.program.outputStepBytes() + device.program.probeStepBytes()),
        states(options.samples, device.variant.state_bytes()),
        summaries(options.samples, device.program.outputElements() * sizeof(double)),
        scratch(options.threads, device.variant.scratch_bytes()),
        stagedInput(options.threads, blockSteps * inputBytes),
        stagedOutput(options.threads, blockSteps * recordedBytes), pool(options.threads) {
    const core::StandardFloatMode floatMode;
    resetSample(0);
  }

  std::optional<core::Fault> advance(const core::Work &work) override {
    std::optional<core::Fault> lowest;
    std::mutex faultMutex;
    pool.run(work.samples, [&](size_t thread, size_t first, size_t end) {
      const core::StandardFloatMode floatMode;
      for (size_t sample = first; sample < end; ++sample)
        if (const int32_t code = advanceSample(work, sample, thread)) {
          const std::scoped_lock lock(faultMutex);
          if (!lowest || sample < lowest->sample)
            lowest = core::Fault{sample, code};
          return;
        }
    });
    return lowest;
  }

  const double *summary(size_t sample) override { return summaryOf(sample); }

  void restartSummaries(size_t samples) override {
    for (size_t sample = 0; sample < samples; ++sample)
      restartSummary(sample);
  }

  void readState(size_t sample, std::span<float> values) override {
    core::gatherState(device.program.descriptor(), *device.variant.state_places(), states[sample],
                      values);
  }

  void writeState(size_t sample, std::span<const float> values,
                  std::span<const double> summary) override {
    resetSample(sample);
    core::scatterState(device.program.descriptor(), *device.variant.state_places(), values,
                       states[sample]);
    std::ranges::copy(summary, summaryOf(sample));
  }

  size_t threads() const override { return pool.threads(); }

private:
  double *summaryOf(size_t sample) { return reinterpret_cast<double *>(summaries[sample]); }

  void resetSample(size_t sample) {
    device.kernels.reset(device.prepared[0], states[sample]);
    restartSummary(sample);
  }

  void restartSummary(size_t sample) {
    std::fill_n(summaryOf(sample), device.program.outputElements(),
                core::initialSummary(reduction));
  }

  int32_t advanceSample(const core::Work &work, size_t sample, size_t thread) {
    if (sample >= work.resumedSamples)
      resetSample(sample);
    // Generated code takes steps that follow each other without a gap.
    const bool stagesInput = work.input.stepStride != inputBytes;
    const bool stagesOutput =
        work.records() && (device.program.hasProbes() || work.output.stepStride != recordedBytes);
    auto *staged = reinterpret_cast<float *>(stagedOutput[thread]);

    for (size_t step = 0; step < work.steps; step += blockSteps) {
      const size_t steps = std::min(blockSteps, work.steps - step);
      const uint8_t *input = work.input.at(sample, step);
      if (stagesInput)
        packRows(stagedInput[thread], input, work.input.stepStride, steps, inputBytes);
      if (const int32_t fault = device.kernels.advance(
              device.prepared[0], states[sample], scratch[thread],
              stagesInput ? stagedInput[thread] : input, static_cast<int64_t>(steps),
              stagesOutput ? staged : work.output.floatsAt(sample, step), summaryOf(sample),
              reduction))
        return fault;
      for (size_t row = 0; stagesOutput && row < steps; ++row)
        device.program.deliver(
            reinterpret_cast<float *>(stagedOutput[thread] + row * recordedBytes),
            work.output.floatsAt(sample, step + row), work.probes.floatsAt(sample, step + row));
    }
    return 0;
  }

  const CpuDevice &device;
  const abi::Reduction reduction;
  const size_t blockSteps;
  /// Of one step.
  const size_t inputBytes;
  const size_t recordedBytes;
  /// For each sample.
  const Slots states;
  const Slots summaries;
  /// For each thread.
  const Slots scratch;
  const Slots stagedInput;
  const Slots stagedOutput;
  ThreadPool pool;
};

std::unique_ptr<core::Executor>
CpuDevice::makeExecutor(const core::ExecutorOptions &options) const {
  return std::make_unique<CpuExecutor>(*this, options);
}

} // namespace

std::unique_ptr<core::Device> makeDevice(const core::Program &program, size_t variant,
                                         const core::Weights &weights) {
  return std::make_unique<CpuDevice>(program, variant, weights);
}

} // namespace snncc::cpu
