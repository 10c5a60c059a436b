// Gathers all generated CPU code under the one symbol that the runtime looks for.
#pragma once

#include "compiler/emit/Descriptor.h"
#include "compiler/emit/LlvmModule.h"

namespace snncc {

/// An optimised module that defines an `abi::Program`. Null on failure, with an error.
std::unique_ptr<llvm::Module> buildProgramModule(llvm::ArrayRef<uint8_t> descriptor,
                                                 llvm::ArrayRef<CpuVariant> variants,
                                                 llvm::LLVMContext &context,
                                                 llvm::TargetMachine &machine);

} // namespace snncc
