#include "runtime/device/cuda/Gpu.h"

#include "runtime/support/Signals.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <array>

namespace snncc::runtime::cuda {

Gpu::Gpu(Driver opened, int ordinal) : driver(std::move(opened)), name(deviceName(ordinal)) {
  int device = 0;
  driver.check(name, driver.getDevice, &device, ordinal);

  std::array<char, 256> text{};
  driver.check(name, driver.getDeviceName, text.data(), static_cast<int>(text.size() - 1), device);
  product = text.data();

  const auto get = [&](DeviceAttribute attribute) {
    int value = 0;
    driver.check(name, driver.getDeviceAttribute, &value, attribute, device);
    return static_cast<uint32_t>(value);
  };
  capabilities = {
      .sm = 10 * get(DeviceAttribute::CapabilityMajor) + get(DeviceAttribute::CapabilityMinor),
      .isIntegrated = get(DeviceAttribute::Integrated) != 0,
      .threadsPerBlock = get(DeviceAttribute::ThreadsPerBlock),
      // A GPU that has nothing to opt in to may say zero.
      .sharedBytesPerBlock = std::max(get(DeviceAttribute::OptInSharedBytes), kPlainSharedBytes),
      .driverVersion = driver.version};

  constexpr uint32_t kProhibited = 2;
  const BlockedSignals blocked; // The driver starts threads for a new context.
  const Result result = driver.retainPrimaryContext(&context, device);
  if (result == kSuccess)
    return;
  const bool isProhibited = result == kUnknown && get(DeviceAttribute::ComputeMode) == kProhibited;
  throw driver.failure(name, driver.retainPrimaryContext.name, result, "",
                       isProhibited ? kProhibitedGpu : adviseOn(result));
}

MemoryUse Gpu::memory() const {
  MemoryUse use;
  check(driver.getMemory, &use.freeBytes, &use.totalBytes);
  return use;
}

Buffer::Buffer(const Gpu &gpu, size_t items, size_t itemBytes) : gpu(gpu) {
  if (__builtin_mul_overflow(items, itemBytes, &size))
    size = SIZE_MAX;
  size = std::max<size_t>(size, 1); // The driver refuses zero.
  gpu.enter();
  const Result result = size > PTRDIFF_MAX ? kOutOfMemory : gpu.driver.allocate(&start, size);
  if (result != kSuccess)
    throw gpu.driver.failure(
        gpu.name, gpu.driver.allocate.name, result,
        result == kOutOfMemory
            ? fmt::format("{} more bytes are needed, and {} are free", size, gpu.memory().freeBytes)
            : "");
}

} // namespace snncc::runtime::cuda
