#include "tests/gpusim/driver/CudaApi.h"

#include "tests/gpusim/driver/Driver.h"
#include "tests/gpusim/driver/Image.h"
#include "tests/gpusim/driver/Results.h"

#include <algorithm>
#include <span>

namespace gpusim {
namespace {

Driver &driver() { return Driver::instance(); }
Context &context() { return driver().context(); }

/// Runs `body` as the driver call whose definition this is called from.
Result call(const std::function<void()> &body, const char *name = __builtin_FUNCTION()) {
  return driver().call(name, body);
}

template <class T> T *nonNull(T *pointer) {
  if (!pointer)
    throw Error(Result::InvalidValue, "a pointer is null");
  return pointer;
}

/// Null, CU_STREAM_LEGACY and CU_STREAM_PER_THREAD are the only streams that there are.
void checkStream(void *stream) {
  if (reinterpret_cast<uintptr_t>(stream) > 2)
    throw Error(Result::InvalidHandle, "there is no such stream");
}

void describeResult(Result error, const char *ResultInfo::*text, const char **output) {
  const ResultInfo *info = findResult(error);
  *nonNull(output) = info ? info->*text : nullptr;
  if (!info)
    throw Error(Result::InvalidValue, "the result ", int(error), " has no name");
}

int deviceAttribute(const Device &device, int attribute) {
  const std::pair<int, int> attributes[] = {
      {1, kMaxThreadsPerBlock},
      {2, kMaxBlockSize[0]},
      {3, kMaxBlockSize[1]},
      {4, kMaxBlockSize[2]},
      {5, kMaxGridSize[0]},
      {6, kMaxGridSize[1]},
      {7, kMaxGridSize[2]},
      {8, kSharedBytesWithoutOptIn},
      {9, kConstBytes},
      {10, kWarpSize},
      {12, device.registersPerBlock},
      {16, device.multiprocessors},
      {17, 0}, // No time limit on kernels.
      {18, device.integrated},
      {20, 0}, // The default compute mode.
      {39, device.threadsPerMultiprocessor},
      {41, 1}, // Unified addressing.
      {75, int(device.sm) / 10},
      {76, int(device.sm) % 10},
      {81, device.sharedKibPerMultiprocessor * 1024},
      {82, kRegistersPerMultiprocessor},
      {97, device.sharedKibPerBlock * 1024},
  };
  for (auto [number, value] : attributes)
    if (number == attribute)
      return value;
  throw Error(Result::InvalidValue, "attribute ", attribute, " is not simulated");
}

/// Fills a log buffer among the JIT options. The option after the buffer's is its capacity, and
/// comes back as the length of the text.
void writeJitLog(std::span<const int> options, void **values, int bufferOption,
                 const std::string &text) {
  auto buffer = std::ranges::find(options, bufferOption);
  auto capacity = std::ranges::find(options, bufferOption + 1);
  if (buffer == options.end() || capacity == options.end())
    return;
  auto *log = static_cast<char *>(values[buffer - options.begin()]);
  void *&size = values[capacity - options.begin()];
  auto room = unsigned(reinterpret_cast<uintptr_t>(size));
  if (!log || !room)
    return;
  size_t length = text.copy(log, room - 1);
  log[length] = '\0';
  size = std::bit_cast<void *>(length);
}

float elapsedMilliseconds(const Event *startHandle, const Event *endHandle) {
  const Event &start = context().event(startHandle), &end = context().event(endHandle);
  if (!start.isTimed || !end.isTimed || !start.recordedAt || !end.recordedAt)
    throw Error(Result::InvalidHandle, "both events must have been recorded, with timing");
  return std::chrono::duration<float, std::milli>(*end.recordedAt - *start.recordedAt).count();
}

// Runs after the program's own exit handlers and static destructors.
[[gnu::destructor]] void writeTraceAtExit() { driver().writeTrace(); }

} // namespace

Result cuInit(unsigned flags) {
  return call([&] { driver().initialize(flags); });
}

Result cuDriverGetVersion(int *version) {
  return call([&] { *nonNull(version) = driver().settings().driverVersion; });
}

Result cuGetErrorName(Result error, const char **name) {
  return call([&] { describeResult(error, &ResultInfo::name, name); });
}

Result cuGetErrorString(Result error, const char **description) {
  return call([&] { describeResult(error, &ResultInfo::description, description); });
}

Result cuDeviceGetCount(int *count) {
  return call([&] {
    driver().requireInitialized();
    *nonNull(count) = driver().settings().deviceCount;
  });
}

Result cuDeviceGet(int *device, int ordinal) {
  return call([&] {
    driver().device(ordinal);
    *nonNull(device) = ordinal;
  });
}

Result cuDeviceGetName(char *name, int capacity, int device) {
  return call([&] {
    std::string text = concat("Simulated GPU (", driver().device(device).sm, ")");
    if (!name || capacity <= 0)
      throw Error(Result::InvalidValue, "there is no room for the name");
    name[text.copy(name, capacity - 1)] = '\0';
  });
}

Result cuDeviceGetAttribute(int *value, int attribute, int device) {
  return call([&] { *nonNull(value) = deviceAttribute(driver().device(device), attribute); });
}

Result cuDevicePrimaryCtxRetain(Context **context, int device) {
  return call([&] {
    *nonNull(context) = &driver().primaryContext(device);
    (*context)->retain();
  });
}

Result cuDevicePrimaryCtxRelease(int device) {
  return call([&] { driver().primaryContext(device).release(); });
}

Result cuDevicePrimaryCtxRelease_v2(int device) {
  return call([&] {
    driver().requireVersion(11000);
    driver().primaryContext(device).release();
  });
}

Result cuCtxSetCurrent(Context *context) {
  return call([&] { driver().setCurrentContext(context); });
}

// Launches finish before they return, so there is never anything to wait for.
Result cuCtxSynchronize() {
  return call([] { context(); });
}

Result cuMemAlloc_v2(uint64_t *address, size_t bytes) {
  return call([&] {
    uint64_t &result = *nonNull(address);
    result = context().allocate(bytes);
  });
}

Result cuMemFree_v2(uint64_t address) {
  return call([&] { context().free(address); });
}

Result cuMemGetInfo_v2(size_t *freeBytes, size_t *totalBytes) {
  return call([&] {
    *nonNull(freeBytes) = context().freeBytes();
    *nonNull(totalBytes) = std::max(driver().settings().memoryBytes, kDefaultMemoryBytes);
  });
}

Result cuMemcpyHtoD_v2(uint64_t target, const void *source, size_t bytes) {
  return call([&] { context().copyToDevice(target, bytes ? nonNull(source) : source, bytes); });
}

Result cuMemcpyDtoH_v2(void *target, uint64_t source, size_t bytes) {
  return call([&] { context().copyFromDevice(bytes ? nonNull(target) : target, source, bytes); });
}

Result cuMemsetD8_v2(uint64_t target, unsigned char value, size_t bytes) {
  return call([&] { context().fill(target, value, bytes); });
}

Result cuModuleLoadDataEx(Module **module, const void *image, unsigned optionCount,
                          const int *options, void **optionValues) {
  constexpr int kInfoLogBuffer = 3, kErrorLogBuffer = 5;
  const auto *bytes = static_cast<const char *>(image);
  Result result = call([&] {
    Module *&loaded = *nonNull(module);
    if (optionCount && (!options || !optionValues))
      throw Error(Result::InvalidValue, "the options are null");
    auto writeLogs = [&](const std::string &errors) {
      writeJitLog({options, optionCount}, optionValues, kInfoLogBuffer, "");
      writeJitLog({options, optionCount}, optionValues, kErrorLogBuffer, errors);
    };
    try {
      loaded = context().loadModule(nonNull(bytes));
    } catch (const Error &error) {
      writeLogs(error.what());
      throw;
    }
    writeLogs("");
  });
  if (bytes) {
    auto [isCubin, sm] = identifyImage(bytes);
    driver().recordModule({isCubin, sm, result});
  }
  return result;
}

Result cuModuleGetFunction(Kernel **function, Module *module, const char *name) {
  return call([&] { *nonNull(function) = context().findKernel(module, nonNull(name)); });
}

Result cuModuleUnload(Module *module) {
  return call([&] { context().unloadModule(module); });
}

Result cuFuncSetAttribute(Kernel *function, int attribute, int value) {
  return call([&] { context().setKernelAttribute(function, attribute, value); });
}

Result cuLaunchKernel(Kernel *function, unsigned gridX, unsigned gridY, unsigned gridZ,
                      unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                      void *stream, void **arguments, void **extra) {
  return call([&] {
    checkStream(stream);
    if (extra)
      throw Error(Result::InvalidValue, "'extra' is not simulated: pass the arguments one by one");
    context().launch(function,
                     {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, arguments});
  });
}

Result cuEventCreate(Event **event, unsigned flags) {
  constexpr unsigned kDisableTiming = 2, kAllFlags = 7;
  return call([&] {
    if (!event || flags & ~kAllFlags)
      throw Error(Result::InvalidValue, "the pointer is null, or a flag is unknown");
    *event = context().createEvent(!(flags & kDisableTiming));
  });
}

Result cuEventRecord(Event *event, void *stream) {
  return call([&] {
    checkStream(stream);
    context().event(event).recordedAt = std::chrono::steady_clock::now();
  });
}

Result cuEventSynchronize(Event *event) {
  return call([&] { context().event(event); });
}

Result cuEventElapsedTime(float *milliseconds, Event *start, Event *end) {
  return call([&] { *nonNull(milliseconds) = elapsedMilliseconds(start, end); });
}

Result cuEventElapsedTime_v2(float *milliseconds, Event *start, Event *end) {
  return call([&] {
    driver().requireVersion(12080);
    *nonNull(milliseconds) = elapsedMilliseconds(start, end);
  });
}

Result cuEventDestroy_v2(Event *event) {
  return call([&] { context().destroyEvent(event); });
}

} // namespace gpusim
