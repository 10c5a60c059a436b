// The GPUSIM_* environment variables.
#pragma once

#include "tests/gpusim/Error.h"
#include "tests/gpusim/Target.h"

#include <functional>
#include <vector>

namespace gpusim {

constexpr uint64_t kDefaultMemoryBytes = uint64_t{4} << 30;

struct InjectedFailure {
  std::string call;
  Result result;
  /// Which call of that name fails, counted from 1. If it is absent, all do.
  std::optional<uint64_t> occurrence;
};

struct Settings {
  Device device = *findDevice(Sm{86});
  int deviceCount = 1;
  int driverVersion = 13000;
  uint64_t memoryBytes = kDefaultMemoryBytes;
  uint64_t watchdog = 1'000'000'000;
  bool findsGlobalRaces = false;
  std::vector<InjectedFailure> failures;
  std::string tracePath;
  std::string miscompute;
};

using Environment = std::function<const char *(const char *)>;

/// Throws an Error that names the variable if one has a bad value.
Settings readSettings(const Environment &environment);

/// Maps "cuMemAlloc_v2" to "cuMemAlloc", since GPUSIM_FAIL takes either.
inline std::string_view withoutSuffix(std::string_view call) {
  return call.substr(0, call.find('_'));
}

} // namespace gpusim
