// The primary context of a device: its memory, modules and events.
#pragma once

#include "tests/gpusim/driver/Settings.h"
#include "tests/gpusim/driver/Trace.h"
#include "tests/gpusim/machine/Machine.h"
#include "tests/gpusim/ptx/Module.h"

#include <chrono>
#include <set>

namespace gpusim {

struct Event {
  bool isTimed;
  std::optional<std::chrono::steady_clock::time_point> recordedAt;
};

/// Methods throw an Error for a bad argument. Handles are checked before they are followed.
class Context {
public:
  Context(int ordinal, const Settings &settings, Trace &trace);

  bool isActive() const { return references > 0; }
  void retain() { ++references; }
  /// The last release frees all that the context holds.
  void release();

  uint64_t freeBytes() const { return settings.memoryBytes - allocatedBytes; }
  uint64_t allocate(uint64_t bytes);
  void free(uint64_t address);
  void copyToDevice(uint64_t target, const void *source, uint64_t bytes);
  void copyFromDevice(void *target, uint64_t source, uint64_t bytes);
  void fill(uint64_t target, uint8_t value, uint64_t bytes);

  Module *loadModule(const char *image);
  void unloadModule(const Module *module);
  Kernel *findKernel(const Module *module, std::string_view name);
  void setKernelAttribute(const Kernel *handle, int attribute, int value);
  void launch(const Kernel *handle, const Launch &launch);

  Event *createEvent(bool isTimed) { return &events.emplace_back(Event{.isTimed = isTimed}); }
  Event &event(const Event *handle);
  void destroyEvent(const Event *handle);

private:
  Segment &segmentFor(uint64_t address, uint64_t bytes) const;
  /// Returns the bytes that are about to be overwritten, and marks them as written.
  uint8_t *bytesToWrite(uint64_t address, uint64_t bytes);
  Kernel &kernel(const Kernel *handle);

  const Settings &settings;
  Trace &trace;
  int references = 0;
  AddressSpace global;
  std::set<uint64_t> allocations;
  uint64_t allocatedBytes = 0;
  std::list<Module> modules;
  std::list<Event> events;
  Machine machine;
};

} // namespace gpusim
