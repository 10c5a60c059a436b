#include "runtime/device/cpu/CpuDevice.h"

#include "runtime/device/Device.h"
#include "runtime/device/FloatMode.h"
#include "runtime/device/Slots.h"
#include "runtime/device/ThreadPool.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <cstring>

namespace snncc::runtime::cpu {
namespace {

std::string listFeatures(abi::CpuFeatures features) {
  std::string list;
  for (const abi::CpuFeatures feature : abi::EnumValuesCpuFeatures())
    if (!!(features & feature))
      appendItem(list, abi::EnumNameCpuFeatures(feature));
  return list;
}

class CpuDevice final : public Device {
public:
  CpuDevice(const Program &program, size_t index, WeightArrays weights)
      : program(program), variant(*program.descriptor().cpu_variants()->Get(index)),
        kernels(program.cpuKernels(index)), prepared(1, variant.prepared_bytes()) {
    const StandardFloatMode floatMode;
    kernels.prepare(weights.data(), prepared[0]);
  }

  const char *name() const override { return "cpu"; }
  bool isReproducible() const override { return true; }
  Tiling tiling() const override { return {.blockSteps = variant.block_steps()}; }
  std::unique_ptr<Executor> makeExecutor(const ExecutorOptions &options) const override;

  const Program &program;
  const abi::CpuVariant &variant;
  const abi::CpuKernels &kernels;
  const Slots prepared;
};

void packRows(uint8_t *to, const uint8_t *from, size_t fromStride, size_t rows, size_t rowBytes) {
  for (size_t row = 0; row < rows; ++row)
    std::memcpy(to + row * rowBytes, from + row * fromStride, rowBytes);
}

/// A thread takes a sample through the whole chunk, so that its state stays in that core's cache.
class CpuExecutor final : public Executor {
public:
  CpuExecutor(const CpuDevice &device, const ExecutorOptions &options)
      : device(device), reduction(options.reduction), blockSteps(device.variant.block_steps()),
        inputBytes(device.program.inputStepBytes()),
        recordedBytes(device.program.outputStepBytes() + device.program.probeStepBytes()),
        states(options.samples, device.variant.state_bytes()),
        summaries(options.samples, device.program.outputElements() * sizeof(double)),
        scratch(options.threads, device.variant.scratch_bytes()),
        stagedInput(options.threads, blockSteps * inputBytes),
        stagedOutput(options.threads, blockSteps * recordedBytes), pool(options.threads) {
    const StandardFloatMode floatMode;
    resetSample(0);
  }

  std::optional<Fault> advance(const Chunk &chunk) override {
    std::optional<Fault> lowest;
    std::mutex faultMutex;
    pool.run(chunk.samples, [&](size_t thread, size_t first, size_t end) {
      const StandardFloatMode floatMode;
      for (size_t sample = first; sample < end; ++sample)
        if (const int32_t code = advanceSample(chunk, sample, thread)) {
          const std::scoped_lock lock(faultMutex);
          if (!lowest || sample < lowest->sample)
            lowest = Fault{sample, code};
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
    gatherState(device.program.descriptor(), *device.variant.state_places(), states[sample],
                values);
  }

  void writeState(size_t sample, std::span<const float> values,
                  std::span<const double> summary) override {
    resetSample(sample);
    scatterState(device.program.descriptor(), *device.variant.state_places(), values,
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
    std::fill_n(summaryOf(sample), device.program.outputElements(), initialSummary(reduction));
  }

  int32_t advanceSample(const Chunk &chunk, size_t sample, size_t thread) {
    if (sample >= chunk.resumedSamples)
      resetSample(sample);
    // Generated code takes steps that follow each other without a gap.
    const bool stagesInput = chunk.input.stepStride != inputBytes;
    const bool stagesOutput =
        chunk.records() && (device.program.hasProbes() || chunk.output.stepStride != recordedBytes);
    auto *staged = reinterpret_cast<float *>(stagedOutput[thread]);

    for (size_t step = 0; step < chunk.steps; step += blockSteps) {
      const size_t steps = std::min(blockSteps, chunk.steps - step);
      const uint8_t *input = chunk.input.at(sample, step);
      if (stagesInput)
        packRows(stagedInput[thread], input, chunk.input.stepStride, steps, inputBytes);
      if (const int32_t fault = device.kernels.advance(
              device.prepared[0], states[sample], scratch[thread],
              stagesInput ? stagedInput[thread] : input, static_cast<int64_t>(steps),
              stagesOutput ? staged : chunk.output.floatsAt(sample, step), summaryOf(sample),
              reduction))
        return fault;
      for (size_t row = 0; stagesOutput && row < steps; ++row)
        device.program.deliver(
            reinterpret_cast<float *>(stagedOutput[thread] + row * recordedBytes),
            chunk.output.floatsAt(sample, step + row), chunk.probes.floatsAt(sample, step + row));
    }
    return 0;
  }

  const CpuDevice &device;
  const abi::Reduction reduction;
  const size_t blockSteps;
  /// These are the sizes of one step.
  const size_t inputBytes;
  const size_t recordedBytes;
  /// These have a slot for each sample.
  const Slots states;
  const Slots summaries;
  /// These have a slot for each thread.
  const Slots scratch;
  const Slots stagedInput;
  const Slots stagedOutput;
  ThreadPool pool;
};

std::unique_ptr<Executor> CpuDevice::makeExecutor(const ExecutorOptions &options) const {
  return std::make_unique<CpuExecutor>(*this, options);
}

} // namespace

abi::CpuFeatures hostFeatures() {
  auto features = abi::CpuFeatures::NONE;
#if defined(__x86_64__)
  const auto add = [&](abi::CpuFeatures feature, bool isPresent) {
    if (isPresent)
      features |= feature;
  };
  // These builtins also check that the operating system saves the AVX registers.
  __builtin_cpu_init();
  add(abi::CpuFeatures::Avx2, __builtin_cpu_supports("avx2"));
  add(abi::CpuFeatures::Fma, __builtin_cpu_supports("fma"));
  add(abi::CpuFeatures::Bmi1, __builtin_cpu_supports("bmi"));
  add(abi::CpuFeatures::Bmi2, __builtin_cpu_supports("bmi2"));
  add(abi::CpuFeatures::Popcnt, __builtin_cpu_supports("popcnt"));
#endif
  return features;
}

size_t chooseVariant(const abi::Descriptor &descriptor, const char *forced,
                     abi::CpuFeatures available) {
  const auto &variants = *descriptor.cpu_variants();
  const auto lacking = [&](size_t index) { return variants[index]->features() & ~available; };
  const auto nameOf = [&](size_t index) { return variants[index]->name()->string_view(); };

  size_t fastest = variants.size() - 1;
  while (fastest > 0 && !!lacking(fastest))
    --fastest;
  if (!forced)
    return fastest;

  std::string names;
  for (size_t index = 0; index < variants.size(); ++index) {
    appendItem(names, nameOf(index));
    if (nameOf(index) != forced)
      continue;
    if (!!lacking(index))
      throw Error(
          SNNCC_ERROR_DEVICE, "cpu",
          fmt::format("the {} code needs {}, which this machine lacks", forced,
                      listFeatures(lacking(index))),
          fmt::format("leave out --isa, and the program runs its {} code", nameOf(fastest)));
    return index;
  }
  throw Error(SNNCC_ERROR_ARGUMENT, descriptor.model_name()->string_view(),
              fmt::format("unknown instruction set {}", quote(forced)),
              fmt::format("this program holds {}", names));
}

std::unique_ptr<Device> makeDevice(const Program &program, size_t variant, WeightArrays weights) {
  return std::make_unique<CpuDevice>(program, variant, weights);
}

} // namespace snncc::runtime::cpu
