#include "runtime/core/Model.h"

#include "runtime/core/SelfTest.h"
#include "runtime/cpu/CpuDevice.h"
#include "runtime/cpu/Host.h"
#include "runtime/cuda/CudaDevice.h"
#include "runtime/io/FromApi.h"

namespace snncc::core {

Model::Model(const Program &program, const snncc_model_options &options)
    : code(program),
      cpuVariant(cpu::chooseVariant(program.descriptor(), options.isa, cpu::hostFeatures())) {
  const DeviceRequest request(program, options);
  const Weights weights = loadWeights(program, options);
  path = weights.path;
  if (weights.binning)
    ownBinning = io::toApi(*weights.binning);
  if (options.counts_synapses)
    for (size_t index = 0; index < program.description().connection_count; ++index)
      counted.push_back(std::make_shared<Synapses>(program, index, weights));
  chosenDevice = cpuDevice = cpu::makeDevice(program, cpuVariant, weights);
  if (request.wantsGpu)
    chooseGpu(request, weights);
}

Model Model::onCpu() const {
  Model copy = *this;
  copy.chosenDevice = cpuDevice;
  return copy;
}

std::vector<float> Model::stateAtRest() const {
  std::vector<float> values(code.description().state_count);
  cpuDevice->makeExecutor({})->readState(0, values);
  return values;
}

void Model::chooseGpu(const DeviceRequest &request, const Weights &weights) {
  const auto attempt = [&](auto step) {
    try {
      step();
    } catch (const Error &error) {
      if (request.gpu)
        throw;
      reason = reason.value_or(error.what());
    }
  };
  const auto use = [&](const cuda::Driver &driver, int ordinal) {
    auto device = std::make_shared<cuda::CudaDevice>(cuda::Gpu(driver, ordinal), code, weights);
    selfTest(code, *device, *cpuDevice);
    chosenDevice = std::move(device);
  };
  attempt([&] {
    const std::optional<cuda::Driver> driver = cuda::Driver::open();
    if (!driver && request.gpu)
      throw cuda::noDriver();
    if (!driver)
      return;
    const int count = driver->start();
    driver->requireGpu(request.gpu.value_or(0), count);
    if (request.gpu)
      return use(*driver, *request.gpu);
    for (int ordinal = 0; ordinal < count && chosenDevice == cpuDevice; ++ordinal)
      attempt([&] { use(*driver, ordinal); });
  });
}

} // namespace snncc::core
