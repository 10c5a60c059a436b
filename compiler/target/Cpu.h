// The instruction sets for which CPU code is generated.
#pragma once

#include "runtime/abi/descriptor_generated.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace snncc {

struct CpuIsa {
  llvm::StringRef name; // As --isa takes it.
  llvm::StringRef llvmFeatures;
  abi::CpuFeatures requiredFeatures;
  int64_t vectorRegisters;
  int64_t lanesPerRegister; // Of 32 bits.
};

struct CpuArchitecture {
  llvm::StringRef name; // Also that of its link kit.
  llvm::StringRef triple;
  llvm::StringRef llvmCpu;
  llvm::StringRef dynamicLoader;
  llvm::ArrayRef<llvm::StringRef> linkerOptions;
  llvm::ArrayRef<CpuIsa> isas; // Slowest first. The first runs on any such CPU.
};

const CpuArchitecture &x86Architecture();
const CpuArchitecture &aarch64Architecture();

/// Null if there is none of that name.
const CpuIsa *findCpuIsa(llvm::StringRef name);

} // namespace snncc
