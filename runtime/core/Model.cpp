#include "runtime/core/Model.h"

#include "runtime/core/Error.h"
#include "runtime/core/Weights.h"
#include "runtime/cpu/CpuDevice.h"
#include "runtime/cpu/Host.h"
#include "runtime/io/Text.h"

namespace snncc::core {
namespace {

bool namesGpu(std::string_view device) {
  constexpr std::string_view kPrefix = "cuda:";
  return device == "cuda" ||
         (device.starts_with(kPrefix) && device.size() > kPrefix.size() &&
          device.find_first_not_of("0123456789", kPrefix.size()) == std::string_view::npos);
}

void checkDevice(const Program &program, std::string_view device) {
  if (namesGpu(device))
    throw Error(SNNCC_ERROR_DEVICE, device, "this program holds no GPU code", "use --device cpu");
  if (device != "auto" && device != "cpu")
    throw Error(SNNCC_ERROR_ARGUMENT, program.name(),
                io::concat("unknown device ", io::quote(device)),
                "the devices are auto, cpu, cuda and cuda:N");
}

} // namespace

Model::Model(const Program &program, const snncc_model_options &options)
    : code(program),
      cpuVariant(cpu::chooseVariant(program.descriptor(), options.isa, cpu::hostFeatures())),
      path(options.weights_path ? options.weights_path : defaultWeightsPath()) {
  checkDevice(program, options.device ? options.device : "auto");
  chosenDevice = cpu::makeDevice(program, cpuVariant, loadWeights(path, program.descriptor()));
}

} // namespace snncc::core
