// Gathers all generated CPU code under the one symbol that the runtime looks for.
#pragma once

#include "compiler/emit/CompiledModel.h"
#include "compiler/emit/llvm/LlvmModule.h"

#include <span>

namespace snncc {

/// Builds an optimised module that defines an `abi::Program`. `weights` is a weight file to embed,
/// or empty. Reports an error and returns null on failure.
std::unique_ptr<llvm::Module> buildProgramModule(const CompiledModel &compiled,
                                                 std::span<const uint8_t> weights,
                                                 llvm::LLVMContext &context,
                                                 llvm::TargetMachine &machine);

} // namespace snncc
