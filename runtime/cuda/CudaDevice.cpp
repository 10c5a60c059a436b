#include "runtime/cuda/CudaDevice.h"

#include "runtime/core/FloatMode.h"
#include "runtime/core/StateValues.h"
#include "runtime/cpu/ThreadPool.h"
#include "runtime/cuda/Rows.h"
#include "runtime/cuda/Workspace.h"

#include <algorithm>

namespace snncc::cuda {
namespace {

/// The host's threads only pack and widen rows, and a few of them use all of the memory's speed.
constexpr size_t kMostThreads = 8;

/// A piece of a window.
struct Pass : PassSize {
  size_t firstSample;
  size_t firstStep;
};

/// State and summaries stay on the GPU. A pass makes one copy in, and one out if output is wanted.
class CudaExecutor final : public core::Executor {
public:
  CudaExecutor(const CudaDevice &device, const core::ExecutorOptions &options)
      : device(device), inputPort(*device.program.description().input),
        outputPort(*device.program.description().output), reduction(options.reduction),
        stateBytes(device.plan().state_bytes()), summaryBytes(outputPort.elements * sizeof(double)),
        states(device.gpu, options.samples, stateBytes),
        summaries(device.gpu, options.samples, summaryBytes),
        faultWord(device.gpu, 1, sizeof(uint64_t)), workspace(device),
        hostSummaries(options.samples * outputPort.elements),
        pool(std::min(options.threads, kMostThreads)) {
    states.fill(0); // The kernels leave its padding alone, and readState copies that too.
  }

  std::optional<core::Fault> advance(const core::Work &work) override {
    startedSamples = std::max(work.resumedSamples, work.samples);
    hasFreshSummaries = false;
    const PassSize size = workspace.reserve({work.samples, work.steps}, work.records());
    std::optional<core::Fault> lowest;
    for (size_t sample = 0; sample < work.samples && !lowest; sample += size.samples)
      // A later step can still bring a fault in a lower sample.
      for (size_t step = 0; step < work.steps; step += size.steps) {
        const Pass pass{{std::min(size.samples, work.samples - sample),
                         std::min(size.steps, work.steps - step)},
                        sample,
                        step};
        const std::optional<core::Fault> fault = run(work, pass);
        if (fault && (!lowest || fault->sample < lowest->sample))
          lowest = fault;
      }
    return lowest;
  }

  const double *summary(size_t sample) override {
    if (!hasFreshSummaries)
      summaries.download(hostSummaries.data(), startedSamples * summaryBytes);
    hasFreshSummaries = true;
    return &hostSummaries[sample * outputPort.elements];
  }

  void restartSummaries(size_t samples) override {
    hasFreshSummaries = false;
    std::fill_n(hostSummaries.begin(), samples * outputPort.elements,
                core::initialSummary(reduction));
    if (samples > 0)
      summaries.upload(hostSummaries.data(), samples * summaryBytes);
  }

  void readState(size_t sample, std::span<float> values) override {
    if (values.empty())
      return;
    std::vector<uint8_t> state(stateBytes);
    states.download(state.data(), stateBytes, sample * stateBytes);
    core::gatherState(device.program.descriptor(), *device.plan().state_places(), state.data(),
                      values);
  }

  void writeState(size_t sample, std::span<const float> values,
                  std::span<const double> summary) override {
    startedSamples = std::max(startedSamples, sample + 1);
    hasFreshSummaries = false;
    summaries.upload(summary.data(), summaryBytes, sample * summaryBytes);
    if (values.empty())
      return;
    std::vector<uint8_t> state(stateBytes);
    core::scatterState(device.program.descriptor(), *device.plan().state_places(), values,
                       state.data());
    states.upload(state.data(), stateBytes, sample * stateBytes);
  }

  size_t threads() const override { return pool.threads(); }

private:
  std::optional<core::Fault> run(const core::Work &work, const Pass &pass) {
    static_assert(abi::kGpuNoFault == ~uint64_t{0});
    faultWord.fill(0xff);
    const uint64_t inputFault = uploadInput(work, pass);
    device.kernels.runPass(argumentsOf(work, pass));
    uint64_t fault = 0;
    faultWord.download(&fault, sizeof(fault));
    fault = std::min(fault, inputFault);
    if (fault != abi::kGpuNoFault)
      return core::Fault{pass.firstSample + (fault >> 32), static_cast<int32_t>(fault)};
    if (work.records())
      downloadOutput(work, pass);
    return std::nullopt;
  }

  abi::GpuArguments argumentsOf(const core::Work &work, const Pass &pass) {
    const PassBuffers &buffers = workspace.buffers();
    const size_t end = pass.firstSample + pass.samples;
    const size_t resumedEnd =
        pass.firstStep > 0 ? end : std::clamp(work.resumedSamples, pass.firstSample, end);
    return {.prepared = device.prepared.at(),
            .state = states.at(pass.firstSample * stateBytes),
            .summaries = summaries.at(pass.firstSample * summaryBytes),
            .scratch = buffers.scratch.at(),
            .input = buffers.input.at(),
            .output = work.records() ? buffers.output.at() : 0,
            .fault = faultWord.at(),
            .samples = static_cast<int32_t>(pass.samples),
            .steps = static_cast<int32_t>(pass.steps),
            .resumedSamples = static_cast<int32_t>(resumedEnd - pass.firstSample),
            .reduction = static_cast<int32_t>(reduction)};
  }

  /// Returns a fault as the kernels would write it. Bad input still runs, because a lower sample
  /// may overflow.
  uint64_t uploadInput(const core::Work &work, const Pass &pass) {
    PassBuffers &buffers = workspace.buffers();
    const size_t rowBytes = packedInputBytes(inputPort);
    uint64_t fault = abi::kGpuNoFault;
    std::mutex faultMutex;
    forEachRow(pass, [&](size_t row, size_t sample, size_t step) {
      if (packInput(inputPort, work.input.at(sample, step), &buffers.hostInput[row * rowBytes]))
        return;
      const std::scoped_lock lock(faultMutex);
      fault = std::min(fault, (sample - pass.firstSample) << 32 | abi::kFaultBadInput);
    });
    buffers.input.upload(buffers.hostInput.data(), pass.samples * pass.steps * rowBytes);
    return fault;
  }

  void downloadOutput(const core::Work &work, const Pass &pass) {
    PassBuffers &buffers = workspace.buffers();
    const size_t rowBytes = packedOutputBytes(device.program);
    buffers.output.download(buffers.hostOutput.data(), pass.samples * pass.steps * rowBytes);
    forEachRow(pass, [&](size_t row, size_t sample, size_t step) {
      widenOutput(device.program, &buffers.hostOutput[row * rowBytes],
                  work.output.floatsAt(sample, step), work.probes.floatsAt(sample, step));
    });
  }

  /// On all threads. `visit` gets a row's index in the pass, and its sample and step in the window.
  void forEachRow(const Pass &pass, const auto &visit) {
    pool.run(pass.samples, [&](size_t /*thread*/, size_t first, size_t end) {
      const core::StandardFloatMode floatMode;
      for (size_t sample = first; sample < end; ++sample)
        for (size_t step = 0; step < pass.steps; ++step)
          visit(sample * pass.steps + step, pass.firstSample + sample, pass.firstStep + step);
    });
  }

  const CudaDevice &device;
  const snncc_port &inputPort;
  const snncc_port &outputPort;
  const abi::Reduction reduction;
  /// Of one sample.
  const size_t stateBytes;
  const size_t summaryBytes;
  const Buffer states;
  const Buffer summaries;
  const Buffer faultWord;
  Workspace workspace;
  /// The kernels have written nothing for the samples from this one on.
  size_t startedSamples = 0;
  std::vector<double> hostSummaries;
  bool hasFreshSummaries = false;
  cpu::ThreadPool pool;
};

} // namespace

CudaDevice::CudaDevice(Gpu opened, const core::Program &program, const core::Weights &weights)
    : gpu(std::move(opened)), program(program), kernels(Kernels::load(gpu, program)),
      prepared(gpu, 1, plan().prepared_bytes()) {
  const cpu::Slots onHost(1, prepared.bytes());
  const core::StandardFloatMode floatMode;
  program.gpuPrepare(kernels.image().programIndex)(weights.arrays.data(), onHost[0]);
  prepared.upload(onHost[0], prepared.bytes());
}

core::Tiling CudaDevice::tiling() const {
  core::Tiling tiling{.blockSteps = plan().block_steps()};
  for (const abi::GpuLaunch *launch : launchesOf(plan())) {
    const bool isRows = launch->extent() == abi::Extent::Rows;
    size_t &tile = isRows ? tiling.tileRows : tiling.tileSamples;
    size_t &block = isRows ? tiling.blockRows : tiling.blockSamples;
    const size_t groups = (launch->threads_per_block() - 1) / launch->threads_per_group() + 1;
    tile = std::max<size_t>(tile, launch->group());
    block = std::max(block, groups * launch->group());
  }
  return tiling;
}

std::unique_ptr<core::Executor>
CudaDevice::makeExecutor(const core::ExecutorOptions &options) const {
  return std::make_unique<CudaExecutor>(*this, options);
}

} // namespace snncc::cuda
