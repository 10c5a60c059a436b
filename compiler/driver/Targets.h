// The targets as users name and see them.
#pragma once

#include "compiler/target/Gpu.h"

#include <optional>

namespace snncc {

/// The GPUs that --gpu names, oldest first. By default, all but those of the Jetsons. Throws an
/// `io::Error` for a name that is unknown.
llvm::SmallVector<const GpuTarget *> parseGpuList(const std::optional<std::string> &list);

/// What `snncc targets` prints.
std::string describeTargets();

} // namespace snncc
