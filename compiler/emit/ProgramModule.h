// Gathers all generated CPU code under the one symbol that the runtime looks for.
#pragma once

#include "compiler/emit/CompiledModel.h"
#include "compiler/emit/LlvmModule.h"

namespace snncc {

/// An optimised module that defines an `abi::Program`. Null on failure, with an error.
std::unique_ptr<llvm::Module> buildProgramModule(const CompiledModel &compiled,
                                                 llvm::LLVMContext &context,
                                                 llvm::TargetMachine &machine);

} // namespace snncc
