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
    prepared.preferHugePages();
    std::span<const uint32_t> listed;
    if (const auto *indices = variant.listed_arrays())
      listed = {indices->data(), indices->size()};
    kernels.prepare(PrepareArgument(weights, listed).data(), prepared[0]);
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

/// A thread that has a sample to itself.
abi::Team teamOfOne(void *bandMemory) {
  return {bandMemory, [](const abi::Team *team, abi::Task task, const void *job, int64_t items) {
            task(job, team->bandMemory, 0, items);
          }};
}

/// All of a pool's threads on one sample.
struct WholeTeam : abi::Team {
  WholeTeam(ThreadPool &pool, const Slots &memory)
      : abi::Team{memory[0], shareOut}, pool(pool), memory(memory) {}

  static void shareOut(const abi::Team *team, abi::Task task, const void *job, int64_t items) {
    const auto &whole = *static_cast<const WholeTeam *>(team);
    whole.pool.run(items, [&](size_t thread, size_t first, size_t end) {
      const StandardFloatMode floatMode;
      task(job, whole.memory[thread], static_cast<int64_t>(first), static_cast<int64_t>(end));
    });
  }

  ThreadPool &pool;
  const Slots &memory;
};

/// A thread takes a sample through the whole chunk, so that its state stays in that core's cache.
/// Only if that would leave half of the threads idle do they share each sample.
class CpuExecutor final : public Executor {
public:
  CpuExecutor(const CpuDevice &device, const ExecutorOptions &options)
      : device(device), reduction(options.reduction), blockSteps(device.variant.block_steps()),
        inputBytes(device.program.inputStepBytes()),
        recordedBytes(device.program.outputStepBytes() + device.program.probeStepBytes()),
        states(options.samples, device.variant.state_bytes()),
        summaries(options.samples, device.program.outputElements() * sizeof(double)),
        pool(device.variant.shares_samples() ? options.threads
                                             : std::min(options.threads, options.samples)),
        bandMemory(pool.threads(), device.variant.band_bytes()),
        scratch(takers(options.samples), device.variant.scratch_bytes()),
        stagedInput(takers(options.samples), blockSteps * inputBytes),
        stagedOutput(takers(options.samples), blockSteps * recordedBytes) {
    states.preferHugePages();
    const StandardFloatMode floatMode;
    resetSample(0);
  }

  std::optional<Fault> advance(const Chunk &chunk) override {
    if (takers(chunk.samples) == 1)
      return advanceSamples(chunk, 0, chunk.samples, {0, WholeTeam(pool, bandMemory)});
    std::optional<Fault> lowest;
    std::mutex faultMutex;
    pool.run(chunk.samples, [&](size_t thread, size_t first, size_t end) {
      if (const std::optional<Fault> fault =
              advanceSamples(chunk, first, end, {thread, teamOfOne(bandMemory[thread])})) {
        const std::scoped_lock lock(faultMutex);
        if (!lowest || fault->sample < lowest->sample)
          lowest = fault;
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
    if (device.kernels.resume)
      device.kernels.resume(device.prepared[0], states[sample]);
    std::ranges::copy(summary, summaryOf(sample));
  }

  size_t threads() const override { return pool.threads(); }

private:
  /// The thread that takes a sample, and those that help it.
  struct Taker {
    size_t thread;
    const abi::Team &team;
  };

  size_t takers(size_t samples) const {
    return device.variant.shares_samples() && 2 * samples <= pool.threads() ? 1 : pool.threads();
  }

  double *summaryOf(size_t sample) { return reinterpret_cast<double *>(summaries[sample]); }

  void resetSample(size_t sample) {
    device.kernels.reset(device.prepared[0], states[sample]);
    restartSummary(sample);
  }

  void restartSummary(size_t sample) {
    std::fill_n(summaryOf(sample), device.program.outputElements(), initialSummary(reduction));
  }

  std::optional<Fault> advanceSamples(const Chunk &chunk, size_t sample, size_t end, Taker taker) {
    const StandardFloatMode floatMode;
    while (sample < end) {
      const int64_t stills = encodeStills(chunk, sample, end, taker);
      for (int64_t still = stills == 0 ? abi::kMoving : 0; still < stills; ++still, ++sample)
        if (const int32_t code = advanceSample(chunk, sample, still, taker))
          return Fault{sample, code};
    }
    return std::nullopt;
  }

  bool isStill(const Chunk &chunk, size_t sample) const {
    for (size_t step = 1; step < chunk.steps; ++step)
      if (std::memcmp(chunk.input.at(sample, 0), chunk.input.at(sample, step), inputBytes) != 0)
        return false;
    return true;
  }

  /// Encodes the still samples from `first` on together, which fetches the weights once for all of
  /// them. Returns how many it took.
  int64_t encodeStills(const Chunk &chunk, size_t first, size_t end, Taker taker) {
    size_t stills = 0;
    while (device.kernels.encode && stills < std::min(blockSteps, end - first) &&
           isStill(chunk, first + stills))
      ++stills;
    packRows(stagedInput[taker.thread], chunk.input.at(first, 0), chunk.input.sampleStride, stills,
             inputBytes);
    if (stills > 0)
      encode(stagedInput[taker.thread], stills, taker);
    return static_cast<int64_t>(stills);
  }

  void encode(const uint8_t *input, size_t frames, Taker taker) {
    device.kernels.encode(device.prepared[0], scratch[taker.thread], &taker.team, input,
                          static_cast<int64_t>(frames));
  }

  int32_t advanceSample(const Chunk &chunk, size_t sample, int64_t still, Taker taker) {
    const size_t thread = taker.thread;
    if (sample >= chunk.resumedSamples)
      resetSample(sample);
    // Generated code takes steps that follow each other without a gap.
    const bool stagesInput = still == abi::kMoving && chunk.input.stepStride != inputBytes;
    const bool stagesOutput =
        chunk.records() && (device.program.hasProbes() || chunk.output.stepStride != recordedBytes);
    auto *staged = reinterpret_cast<float *>(stagedOutput[thread]);

    for (size_t step = 0; step < chunk.steps; step += blockSteps) {
      const size_t steps = std::min(blockSteps, chunk.steps - step);
      const uint8_t *input = chunk.input.at(sample, step);
      if (stagesInput) {
        packRows(stagedInput[thread], input, chunk.input.stepStride, steps, inputBytes);
        input = stagedInput[thread];
      }
      if (device.kernels.encode && still == abi::kMoving)
        encode(input, steps, taker);
      if (const int32_t fault =
              device.kernels.advance(device.prepared[0], states[sample], scratch[thread],
                                     &taker.team, input, still, static_cast<int64_t>(steps),
                                     stagesOutput ? staged : chunk.output.floatsAt(sample, step),
                                     summaryOf(sample), reduction))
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
  ThreadPool pool;
  const Slots bandMemory;
  /// These have a slot for each thread that may take samples of its own.
  const Slots scratch;
  const Slots stagedInput;
  const Slots stagedOutput;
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
  add(abi::CpuFeatures::Avx512f, __builtin_cpu_supports("avx512f"));
  add(abi::CpuFeatures::Avx512bw, __builtin_cpu_supports("avx512bw"));
  add(abi::CpuFeatures::Avx512dq, __builtin_cpu_supports("avx512dq"));
  add(abi::CpuFeatures::Avx512vl, __builtin_cpu_supports("avx512vl"));
  add(abi::CpuFeatures::Avx512vnni, __builtin_cpu_supports("avx512vnni"));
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
