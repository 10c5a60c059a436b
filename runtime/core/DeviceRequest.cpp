#include "runtime/core/DeviceRequest.h"

#include "runtime/core/Error.h"
#include "runtime/io/Text.h"

#include <charconv>

namespace snncc::core {
namespace {

std::optional<int> parseGpu(std::string_view device) {
  constexpr std::string_view kPrefix = "cuda:";
  if (device == "cuda")
    return 0;
  if (!device.starts_with(kPrefix) ||
      device.find_first_not_of("0123456789", kPrefix.size()) != std::string_view::npos)
    return std::nullopt;
  int ordinal = 0;
  const auto parsed = std::from_chars(device.begin() + kPrefix.size(), device.end(), ordinal);
  return parsed.ec == std::errc() ? std::optional(ordinal) : std::nullopt;
}

} // namespace

DeviceRequest::DeviceRequest(const Program &program, const snncc_model_options &options) {
  const std::string_view device = options.device ? options.device : "auto";
  const bool hasGpuCode = program.description().gpu_count > 0;
  gpu = parseGpu(device);
  if (!gpu && device != "auto" && device != "cpu")
    throw Error(SNNCC_ERROR_ARGUMENT, program.name(),
                io::concat("unknown device ", io::quote(device)),
                "the devices are auto, cpu, cuda and cuda:N");
  if (gpu && !hasGpuCode)
    throw Error(SNNCC_ERROR_DEVICE, device, "this program holds no GPU code",
                "compile the model again without --gpu none, or use --device cpu");
  // Whoever names an instruction set means the CPU.
  wantsGpu = gpu || (device == "auto" && hasGpuCode && !options.isa);
}

} // namespace snncc::core
