// Turns MLIR's LLVM dialect into machine code, for any target.
#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace snncc {

/// The machine never fuses a multiplication with an addition.
std::unique_ptr<llvm::TargetMachine>
createTargetMachine(llvm::StringRef triple, llvm::StringRef cpu, llvm::StringRef features = "");

/// Reports an error and returns null on failure.
std::unique_ptr<llvm::Module> translateToLlvm(mlir::Operation *module, llvm::LLVMContext &context,
                                              const llvm::TargetMachine &machine);

void optimize(llvm::Module &module, llvm::TargetMachine &machine);

std::string generateCode(llvm::Module &module, llvm::TargetMachine &machine,
                         llvm::CodeGenFileType type);

} // namespace snncc
