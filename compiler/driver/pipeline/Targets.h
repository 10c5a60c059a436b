// The targets as users name and see them.
#pragma once

#include "compiler/target/Platform.h"

namespace snncc {

/// The platform that --target names. Throws an `io::Error` if there is none.
const Platform &parsePlatform(llvm::StringRef name);

/// The GPUs that --gpu names, oldest first. Throws an `io::Error` for a name that is unknown.
llvm::SmallVector<const GpuTarget *> parseGpuList(llvm::StringRef list);

/// "JetPack 4.6 (CUDA 10.2, PTX 6.5)"
std::string describe(const JetPack &jetPack);

/// What `snncc targets` prints.
std::string describeTargets();

} // namespace snncc
