#include "runtime/cuda/Driver.h"

#include "runtime/io/Signals.h"
#include "runtime/io/Text.h"

#include <dlfcn.h>
#include <link.h>

namespace snncc::cuda {
namespace {

using io::concat;

/// Never "libcuda.so": only development packages have that name, often for the toolkit's stub.
constexpr const char *kLibrary = "libcuda.so.1";
constexpr const char *kSubject = "cuda";
constexpr const char *kReinstall =
    "reinstall or update the NVIDIA driver, and see that LD_LIBRARY_PATH leads to no other "
    "libcuda.so.1";

std::string pathOf(void *library) {
  const link_map *map = nullptr;
  return ::dlinfo(library, RTLD_DI_LINKMAP, static_cast<void *>(&map)) == 0 ? map->l_name
                                                                            : kLibrary;
}

} // namespace

std::optional<Driver> Driver::open() {
  const io::BlockedSignals blocked; // Loading may start threads of the driver's.
  if (void *library = ::dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL))
    return Driver(library);
  // The loader names a file that it has found by its path, and one that it has not as it was asked.
  const std::string_view reason = ::dlerror();
  if (reason.starts_with(kLibrary))
    return std::nullopt;
  throw core::Error(SNNCC_ERROR_DEVICE, kSubject,
                    concat("the NVIDIA driver's library cannot be loaded: ", reason), kReinstall);
}

Driver::Driver(void *library) : path(pathOf(library)) {
  const auto find = [&](auto &call) {
    call.function = reinterpret_cast<decltype(call.function)>(::dlsym(library, call.name));
    if (!call.function)
      throw core::Error(SNNCC_ERROR_DEVICE, kSubject,
                        concat("the NVIDIA driver is incomplete or too old: ", path,
                               " lacks the symbol ", call.name),
                        kReinstall);
  };
  const auto findAll = [&](auto &...calls) { (find(calls), ...); };
  findAll(init, getVersion, getErrorName, countDevices, getDevice, getDeviceName,
          getDeviceAttribute, retainPrimaryContext, setCurrentContext, synchronize, loadModule,
          getKernel, unloadModule, setKernelAttribute, launchKernel, allocate, free, getMemory,
          copyToDevice, copyToHost, fill);
  // This works even where cuInit fails, but for the stub, which `start` explains.
  if (const Result result = getVersion(&version); result != kSuccess && result != kStubLibrary)
    throw failure(kSubject, getVersion.name, result);
}

int Driver::start() const {
  const io::BlockedSignals blocked; // The driver starts threads here.
  const Result result = init(0);
  if (result == kNoDevice)
    return 0;
  if (result != kSuccess)
    throw failure(kSubject, init.name, result, result == kStubLibrary ? path : "");
  int count = 0;
  check(kSubject, countDevices, &count);
  return count;
}

void Driver::requireGpu(int ordinal, int count) const {
  if (count == 0)
    throw failure(kSubject, init.name, kNoDevice);
  if (ordinal >= count)
    throw core::Error(SNNCC_ERROR_DEVICE, deviceName(ordinal),
                      concat("there is no such device: the NVIDIA driver finds ",
                             io::counted(count, "GPU"), ", numbered from 0"),
                      "choose one that the doctor command lists, or check CUDA_VISIBLE_DEVICES");
}

core::Error Driver::failure(std::string_view subject, std::string_view call, Result result,
                            std::string_view detail, const Advice &advice) const {
  // The stub, and a driver that does not know the result, leave the name unwritten or null.
  const char *name = nullptr;
  getErrorName(result, &name);
  return {result == kOutOfMemory ? SNNCC_ERROR_DEVICE_MEMORY : SNNCC_ERROR_DEVICE, subject,
          concat(advice.cause, detail.empty() ? "" : ": ", detail, " (", call, " returned ", result,
                 name ? concat(", ", name) : "", ")"),
          advice.cure};
}

core::Error noDriver() {
  return {SNNCC_ERROR_DEVICE, kSubject,
          concat("no NVIDIA driver is installed: ", kLibrary, " was not found"),
          "install the driver, start a container with --gpus all, or use --device cpu"};
}

std::string deviceName(int ordinal) { return concat("cuda:", ordinal); }

} // namespace snncc::cuda
