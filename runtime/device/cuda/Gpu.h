// One GPU: what it is, its context and its memory.
#pragma once

#include "runtime/device/cuda/Driver.h"

namespace snncc::runtime::cuda {

/// A block can have this much shared memory on any GPU, and more only by opting in.
inline constexpr uint32_t kPlainSharedBytes = 48 << 10;

/// The properties of a GPU that decide which code it gets.
struct Capabilities {
  /// The compute capability, as 86 for 8.6.
  uint32_t sm = 0;
  /// An integrated GPU shares the CPU's memory, as a Jetson's does.
  bool isIntegrated = false;
  uint32_t threadsPerBlock = 0;
  uint32_t sharedBytesPerBlock = 0;
  /// This is numbered as Driver::version is.
  int driverVersion = 0;
};

struct MemoryUse {
  size_t freeBytes = 0;
  size_t totalBytes = 0;
};

/// Uses the primary context, which any other CUDA code in the process shares. That is kept until
/// the process ends: the call that releases it has changed between drivers.
class Gpu {
public:
  /// The driver must have started.
  Gpu(Driver driver, int ordinal);

  /// Makes the context current on the calling thread, then calls the driver. Throws if either
  /// fails.
  void check(const auto &call, auto... arguments) const {
    enter();
    driver.check(name, call, arguments...);
  }
  void enter() const { driver.check(name, driver.setCurrentContext, context); }

  /// Destructors use this. If it fails, the context is lost, along with all that it held.
  void release(const auto &call, auto handle) const noexcept {
    if (driver.setCurrentContext(context) == kSuccess)
      call(handle);
  }

  MemoryUse memory() const;

  Driver driver;
  /// The name is like "cuda:0", and the product like "NVIDIA GeForce RTX 3090".
  std::string name;
  std::string product;
  Capabilities capabilities;

private:
  ContextHandle context = nullptr;
};

/// Device memory, aligned to 256 bytes. The GPU must outlive it.
class Buffer {
public:
  /// Throws SNNCC_ERROR_DEVICE_MEMORY if the items do not fit.
  Buffer(const Gpu &gpu, size_t items, size_t itemBytes);
  Buffer(const Buffer &) = delete;
  ~Buffer() { gpu.release(gpu.driver.free, start); }

  size_t bytes() const { return size; }
  Address at(size_t offset = 0) const { return start + offset; }

  void fill(uint8_t byte) const { gpu.check(gpu.driver.fill, start, byte, size); }
  void upload(const void *from, size_t count, size_t offset = 0) const {
    gpu.check(gpu.driver.copyToDevice, at(offset), from, count);
  }
  void download(void *to, size_t count, size_t offset = 0) const {
    gpu.check(gpu.driver.copyToHost, to, at(offset), count);
  }

private:
  const Gpu &gpu;
  size_t size = 0;
  Address start = 0;
};

} // namespace snncc::runtime::cuda
