#include "tests/gpusim/driver/Context.h"

#include "tests/gpusim/driver/Image.h"

#include <algorithm>
#include <cstring>

namespace gpusim {
namespace {

constexpr uint32_t kAllocationAlignment = 256;
constexpr uint64_t kLargestAllocation = (uint64_t{1} << slotShift(Space::Global)) / 2;
// Each device has slots of its own, so that a pointer to another device's memory is invalid.
constexpr uint64_t kSlotsPerDevice = 1 << 23;

template <class T> auto findHandle(std::list<T> &objects, const T *handle) {
  return std::ranges::find(objects, handle, [](const T &object) { return &object; });
}

template <class T>
auto expectHandle(std::list<T> &objects, const T *handle, std::string_view what) {
  auto found = findHandle(objects, handle);
  if (found == objects.end())
    throw Error(Result::InvalidHandle, "the current context has no such ", what);
  return found;
}

} // namespace

Context::Context(int ordinal, const Settings &settings, Trace &trace)
    : settings(settings), trace(trace),
      global(Space::Global, uint64_t(Space::Global) + ordinal * kSlotsPerDevice),
      machine(settings.device, settings.watchdog, settings.findsGlobalRaces) {}

void Context::release() {
  if (!isActive())
    throw Error(Result::InvalidContext, "the primary context is not retained");
  if (--references > 0)
    return;
  while (!allocations.empty())
    free(*allocations.begin());
  while (!modules.empty())
    unloadModule(&modules.front());
  events.clear();
}

uint64_t Context::allocate(uint64_t bytes) {
  if (!bytes)
    throw Error(Result::InvalidValue, "cannot allocate 0 bytes");
  if (bytes > std::min(freeBytes(), kLargestAllocation))
    throw Error(Result::OutOfMemory, "cannot allocate ", bytes, " bytes with ", freeBytes(),
                " free");
  uint64_t address = global.add({"an allocation", bytes, kAllocationAlignment}).base;
  allocations.insert(address);
  allocatedBytes += bytes;
  return address;
}

void Context::free(uint64_t address) {
  if (!address)
    return;
  if (!allocations.erase(address))
    throw Error(Result::InvalidValue, "no allocation starts at ", global.describe(address));
  const Segment &segment = *global.near(address);
  allocatedBytes -= segment.variable.size;
  global.remove(segment);
}

Segment &Context::segmentFor(uint64_t address, uint64_t bytes) const {
  Segment *segment = global.find(address, bytes);
  if (!segment)
    throw Error(Result::InvalidValue, bytes, " bytes at ", global.describe(address),
                " are out of bounds");
  return *segment;
}

uint8_t *Context::bytesToWrite(uint64_t address, uint64_t bytes) {
  Segment &segment = segmentFor(address, bytes);
  segment.markWritten(address - segment.base, bytes);
  return segment.data() + (address - segment.base);
}

void Context::copyToDevice(uint64_t target, const void *source, uint64_t bytes) {
  if (bytes)
    std::memcpy(bytesToWrite(target, bytes), source, bytes);
  trace.bytesToDevice += bytes;
}

void Context::fill(uint64_t target, uint8_t value, uint64_t bytes) {
  if (bytes)
    std::memset(bytesToWrite(target, bytes), value, bytes);
}

void Context::copyFromDevice(void *target, uint64_t source, uint64_t bytes) {
  if (!bytes)
    return;
  const Segment &segment = segmentFor(source, bytes);
  uint64_t offset = source - segment.base;
  const uint8_t *flags = segment.written() + offset;
  if (const auto *unwritten = static_cast<const uint8_t *>(std::memchr(flags, 0, bytes)))
    throw Error(Result::InvalidValue, global.describe(source + (unwritten - flags)),
                " was never written");
  std::memcpy(target, segment.data() + offset, bytes);
  trace.bytesFromDevice += bytes;
}

Module *Context::loadModule(const char *image) {
  if (identifyImage(image).isCubin)
    throw Error(Result::NoBinaryForGpu, "the simulator runs PTX only");
  if (!std::strstr(image, ".version"))
    throw Error(Result::InvalidImage, "the image is neither a cubin nor PTX");
  Module &module = modules.emplace_back();
  try {
    loadPtx(image,
            {settings.device.sm, newestPtxFor(settings.driverVersion), settings.miscompute,
             trace.opcodes, global},
            module);
  } catch (const Error &) {
    unloadModule(&module);
    throw;
  }
  return &module;
}

void Context::unloadModule(const Module *module) {
  auto found = expectHandle(modules, module, "module");
  for (const Segment *variable : found->globals)
    global.remove(*variable);
  modules.erase(found);
}

Kernel *Context::findKernel(const Module *module, std::string_view name) {
  std::list<Kernel> &kernels = expectHandle(modules, module, "module")->kernels;
  auto found = std::ranges::find(kernels, name, &Kernel::name);
  if (found == kernels.end())
    throw Error(Result::NotFound, "the module has no kernel '", name, "'");
  return &*found;
}

Kernel &Context::kernel(const Kernel *handle) {
  for (Module &module : modules)
    if (auto found = findHandle(module.kernels, handle); found != module.kernels.end())
      return *found;
  throw Error(Result::InvalidHandle, "the current context has no such function");
}

void Context::setKernelAttribute(const Kernel *handle, int attribute, int value) {
  constexpr int kMaxDynamicSharedBytes = 8, kPreferredCarveout = 9;
  Kernel &target = kernel(handle);
  if (attribute == kMaxDynamicSharedBytes) {
    int room = settings.device.sharedKibPerBlock * 1024 - int(target.staticSharedBytes);
    if (value < 0 || value > room)
      throw Error(Result::InvalidValue, "kernel ", target.name, ": cannot opt into ", value,
                  " bytes of dynamic shared memory; ", settings.device.sm, " has ", room,
                  " beside the ", target.staticSharedBytes, " static ones");
    target.maxDynamicSharedBytes = value;
  } else if (attribute != kPreferredCarveout || value < -1 || value > 100) {
    throw Error(Result::InvalidValue, "attribute ", attribute, " cannot be set to ", value);
  }
}

void Context::launch(const Kernel *handle, const Launch &launch) {
  const Kernel &target = kernel(handle);
  machine.check(target, launch);
  increment(trace.launches, target.name);
  Trace::KernelUse &use = trace.kernels[target.name];
  use.threadsPerBlock = volume(launch.blockSize);
  use.sharedBytes = target.staticSharedBytes + launch.dynamicSharedBytes;
  machine.run(target, launch, global, use.effort);
  use.linesNeverRun.clear();
  for (const Instruction &instruction : target.code)
    if (instruction.opcode && !instruction.hasRun)
      use.linesNeverRun.push_back(instruction.line);
}

Event &Context::event(const Event *handle) { return *expectHandle(events, handle, "event"); }

void Context::destroyEvent(const Event *handle) {
  events.erase(expectHandle(events, handle, "event"));
}

} // namespace gpusim
