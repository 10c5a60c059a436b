// The calls that the library exports. They have the ABI of those in NVIDIA's cuda.h.
#pragma once

#include "tests/gpusim/Error.h"

#include <cstddef>

namespace gpusim {

class Context;
struct Event;
struct Kernel;
struct Module;

extern "C" {

Result cuInit(unsigned flags);
Result cuDriverGetVersion(int *version);
Result cuGetErrorName(Result error, const char **name);
Result cuGetErrorString(Result error, const char **description);

Result cuDeviceGetCount(int *count);
Result cuDeviceGet(int *device, int ordinal);
Result cuDeviceGetName(char *name, int capacity, int device);
Result cuDeviceGetAttribute(int *value, int attribute, int device);

Result cuDevicePrimaryCtxRetain(Context **context, int device);
Result cuDevicePrimaryCtxRelease(int device);
Result cuCtxSetCurrent(Context *context);
Result cuCtxSynchronize();

Result cuModuleLoadDataEx(Module **module, const void *image, unsigned optionCount,
                          const int *options, void **optionValues);
Result cuModuleGetFunction(Kernel **function, Module *module, const char *name);
Result cuModuleUnload(Module *module);
Result cuFuncSetAttribute(Kernel *function, int attribute, int value);
Result cuLaunchKernel(Kernel *function, unsigned gridX, unsigned gridY, unsigned gridZ,
                      unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                      void *stream, void **arguments, void **extra);

Result cuEventCreate(Event **event, unsigned flags);
Result cuEventRecord(Event *event, void *stream);
Result cuEventSynchronize(Event *event);
Result cuEventElapsedTime(float *milliseconds, Event *start, Event *end);

// NOLINTBEGIN(readability-identifier-naming): the driver's ABI fixes these names.
Result cuDevicePrimaryCtxRelease_v2(int device);
Result cuMemAlloc_v2(uint64_t *address, size_t bytes);
Result cuMemFree_v2(uint64_t address);
Result cuMemGetInfo_v2(size_t *freeBytes, size_t *totalBytes);
Result cuMemcpyHtoD_v2(uint64_t target, const void *source, size_t bytes);
Result cuMemcpyDtoH_v2(void *target, uint64_t source, size_t bytes);
Result cuMemsetD8_v2(uint64_t target, unsigned char value, size_t bytes);
Result cuEventElapsedTime_v2(float *milliseconds, Event *start, Event *end);
Result cuEventDestroy_v2(Event *event);
// NOLINTEND(readability-identifier-naming)

} // extern "C"
} // namespace gpusim
