#include "runtime/model/Survey.h"

#include "runtime/device/cpu/CpuDevice.h"
#include "runtime/device/cuda/CudaDevice.h"
#include "runtime/device/selftest/SelfTest.h"

#include <chrono>

namespace snncc::runtime {
namespace {

double timeSelfTest(const Program &program, const Device &tested, const Device &trusted) {
  const auto start = std::chrono::steady_clock::now();
  selfTest(program, tested, trusted);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace

void Survey::attempt(const char *&problem, const snncc_diagnostic *&diagnostic, auto step) {
  try {
    step();
  } catch (const Error &error) {
    problem = keep(error.what());
    diagnostic = &problems.emplace_back(error).diagnostic();
  }
}

Survey::Survey(const Program &program, const snncc_model_options &options)
    : snncc_survey{.size = sizeof(snncc_survey)}, program(program) {
  const DeviceRequest request(program, options);
  const size_t variant = cpu::chooseVariant(program.descriptor(), options.isa, cpu::hostFeatures());
  const Weights weights = loadWeights(program, options);
  const std::unique_ptr<Device> cpu = cpu::makeDevice(program, variant, weights.arrays);

  surveyCpu(variant, *cpu, weights);
  if (request.wantsGpu)
    attempt(driver_problem, driver_diagnostic, [&] { surveyGpus(request, *cpu, weights); });
  device_count = reports.size();
  devices = reports.data();
}

snncc_device_report &Survey::addReport(std::string device) {
  return reports.add(
      snncc_device_report{.size = sizeof(snncc_device_report), .device = keep(std::move(device))});
}

void Survey::surveyCpu(size_t variant, const Device &cpu, const Weights &weights) {
  snncc_device_report &report = addReport(cpu.name());
  report.code = program.description().isas[variant];
  attempt(report.problem, report.diagnostic, [&] {
    report.self_test_seconds =
        timeSelfTest(program, cpu, *cpu::makeDevice(program, 0, weights.arrays));
  });
}

void Survey::surveyGpus(const DeviceRequest &request, const Device &cpu, const Weights &weights) {
  driver = SNNCC_DRIVER_UNUSABLE;
  const std::optional<cuda::Driver> opened = cuda::Driver::open();
  if (!opened) {
    driver = SNNCC_DRIVER_ABSENT;
    throw cuda::noDriver();
  }
  driver_path = keep(opened->path);
  driver_version = opened->version;
  const int count = opened->start();
  driver = SNNCC_DRIVER_STARTED;
  opened->requireGpu(request.gpu.value_or(0), count);
  for (int ordinal = 0; ordinal < count; ++ordinal)
    if (ordinal == request.gpu.value_or(ordinal))
      surveyGpu(*opened, ordinal, cpu, weights);
}

void Survey::surveyGpu(const cuda::Driver &opened, int ordinal, const Device &cpu,
                       const Weights &weights) {
  snncc_device_report &report = addReport(cuda::deviceName(ordinal));
  attempt(report.problem, report.diagnostic, [&] {
    const cuda::Gpu gpu(opened, ordinal);
    report.product = keep(gpu.product);
    report.architecture = keep(smName(gpu.capabilities.sm));
    const cuda::MemoryUse memory = gpu.memory();
    report.free_bytes = memory.freeBytes;
    report.total_bytes = memory.totalBytes;

    const cuda::CudaDevice device(gpu, program, weights.arrays);
    report.code = keep(device.kernels.image().describe());
    report.schedule = device.plan().schedule()->c_str();
    report.self_test_seconds = timeSelfTest(program, device, cpu);
  });
}

} // namespace snncc::runtime
