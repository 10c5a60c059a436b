#include "runtime/cuda/Kernels.h"

#include "runtime/io/Text.h"

#include <algorithm>
#include <array>
#include <bit>

namespace snncc::cuda {
namespace {

using io::concat;

core::Error noCode(const Gpu &gpu, const core::Program &program) {
  std::string held;
  for (const char *name : std::span(program.description().gpus, program.description().gpu_count))
    io::appendItem(held, name);
  const std::string sm = smName(gpu.capabilities.sm);
  for (const abi::GpuProgram *code : *program.descriptor().gpu_programs())
    for (const abi::GpuLaunch *launch : launchesOf(*code))
      if (code->ptx_sm() <= gpu.capabilities.sm &&
          launch->shared_bytes() > gpu.capabilities.sharedBytesPerBlock)
        return {SNNCC_ERROR_DEVICE, gpu.name,
                concat("this program's kernel for ", smName(code->sms()->Get(0)), " needs ",
                       launch->shared_bytes(), " bytes of shared memory, but ", gpu.product,
                       ", which is ", sm, ", has ", gpu.capabilities.sharedBytesPerBlock),
                concat("compile the model again with --gpu ", sm, " or with --schedule general")};
  return {SNNCC_ERROR_DEVICE, gpu.name,
          concat("this program holds no code that runs on ", gpu.product, ", which is ", sm,
                 "; it was compiled for ", held),
          concat("compile the model again with --gpu ", sm,
                 ", or with the nearest below it that 'snncc targets' lists")};
}

core::Error explainRefusal(const Gpu &gpu, const Image &image, Result result,
                           std::string_view jitLog) {
  const Driver &driver = gpu.driver;
  // Drivers from before CUDA 11.1 call PTX invalid when it is only too new.
  const int needed = releaseThatReads(image.program->ptx_version());
  if ((result == kPtxTooNew || result == kInvalidPtx) && driver.version < needed)
    return driver.failure(gpu.name, driver.loadModule.name, result,
                          concat("it supports CUDA ", io::cudaRelease(driver.version), ", but ",
                                 image.describe(), " needs CUDA ", io::cudaRelease(needed)),
                          adviseOn(kPtxTooNew));
  // The first line holds the first error.
  return driver.failure(gpu.name, driver.loadModule.name, result,
                        jitLog.substr(0, jitLog.find('\n')));
}

ModuleHandle loadModule(const Gpu &gpu, const Image &image) {
  std::array<char, 512> log{};
  std::array options{JitOption::ErrorLog, JitOption::ErrorLogBytes};
  std::array<void *, 2> values{log.data(), std::bit_cast<void *>(log.size() - 1)};
  const void *code = image.cubin ? image.cubin->data()->Data() : image.program->ptx()->Data();
  ModuleHandle module = nullptr;
  gpu.enter();
  const Result result =
      gpu.driver.loadModule(&module, code, options.size(), options.data(), values.data());
  if (result != kSuccess)
    throw explainRefusal(gpu, image, result, log.data());
  return module;
}

size_t divideUp(size_t dividend, size_t divisor) { return (dividend + divisor - 1) / divisor; }

} // namespace

Kernels Kernels::load(const Gpu &gpu, const core::Program &program) {
  // Drivers refuse cubins for many harmless reasons, so the error that counts is the best PTX's.
  std::exception_ptr refusal;
  for (const Image &image : chooseImages(program.descriptor(), gpu.capabilities)) {
    try {
      return {gpu, image};
    } catch (const core::Error &) {
      if (!image.cubin && !refusal)
        refusal = std::current_exception();
    }
  }
  if (refusal)
    std::rethrow_exception(refusal);
  throw noCode(gpu, program);
}

Kernels::Kernels(const Gpu &gpu, const Image &image)
    : gpu(gpu), loaded(image), module(loadModule(gpu, image), {&gpu}) {
  for (const abi::GpuStage *stage : *image.program->stages()) {
    stages.push_back({.isPerStep = stage->per_step()});
    for (const abi::GpuLaunch *plan : *stage->launches())
      stages.back().launches.push_back({plan, findKernel(*plan->kernel())});
  }
}

KernelHandle Kernels::findKernel(const flatbuffers::String &name) const {
  KernelHandle kernel = nullptr;
  gpu.check(gpu.driver.getKernel, &kernel, module.get(), name.c_str());
  uint32_t sharedBytes = 0;
  for (const abi::GpuLaunch *plan : launchesOf(*loaded.program))
    if (plan->kernel()->string_view() == name.string_view())
      sharedBytes = std::max(sharedBytes, plan->shared_bytes());
  if (sharedBytes > kPlainSharedBytes)
    gpu.check(gpu.driver.setKernelAttribute, kernel, KernelAttribute::DynamicSharedBytes,
              static_cast<int>(sharedBytes));
  return kernel;
}

void Kernels::runPass(abi::GpuArguments arguments) const {
  gpu.enter();
  for (const Stage &stage : stages)
    for (arguments.step = 0; arguments.step < (stage.isPerStep ? arguments.steps : 1);
         ++arguments.step)
      for (const Launch &launch : stage.launches)
        start(launch, arguments);
  gpu.check(gpu.driver.synchronize);
}

void Kernels::start(const Launch &launch, abi::GpuArguments &arguments) const {
  auto &[prepared, state, summaries, scratch, input, output, fault, samples, steps, step,
         resumedSamples, reduction] = arguments;
  std::array<void *, 12> parameters{&prepared, &state,  &summaries,      &scratch,
                                    &input,    &output, &fault,          &samples,
                                    &steps,    &step,   &resumedSamples, &reduction};
  const abi::GpuLaunch &plan = *launch.plan;
  const size_t extent = plan.extent() == abi::Extent::Rows ? samples * steps : samples;
  const size_t threads = divideUp(extent, plan.group()) * plan.threads_per_group();
  const auto blocks = static_cast<unsigned>(divideUp(threads, plan.threads_per_block()));
  gpu.driver.check(gpu.name, gpu.driver.launchKernel, launch.kernel, blocks, 1U, 1U,
                   plan.threads_per_block(), 1U, 1U, plan.shared_bytes(), nullptr,
                   parameters.data(), nullptr);
}

} // namespace snncc::cuda
