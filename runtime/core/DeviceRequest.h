// Which device the caller asks for.
#pragma once

#include "runtime/core/Program.h"

#include <optional>

namespace snncc::core {

struct DeviceRequest {
  /// Throws for an unknown device, and for a GPU if the program has no code for any.
  DeviceRequest(const Program &program, const snncc_model_options &options);

  /// If false, the driver must not even be opened.
  bool wantsGpu = false;
  /// The one GPU that will do. Without it any will, and failing that the CPU.
  std::optional<int> gpu;
};

} // namespace snncc::core
