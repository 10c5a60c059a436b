// The targets as users name and see them.
#pragma once

#include "compiler/target/Platform.h"

namespace snncc {

/// Returns the platform that --target names. Throws an `Error` if there is none.
const Platform &parsePlatform(llvm::StringRef name);

/// Returns the GPUs that --gpu names, oldest first. Throws an `Error` for an unknown name.
llvm::SmallVector<const GpuTarget *> parseGpuList(llvm::StringRef list);

/// Returns text such as "JetPack 4.6 (CUDA 10.2, PTX 6.5)".
std::string describe(const JetPack &jetPack);

std::string describeTargets();

} // namespace snncc
