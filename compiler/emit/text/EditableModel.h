// Writes a model as short text that a person can edit, with its parameters in a file beside it.
#pragma once

#include "dialect/Ops.h"

namespace snncc {

/// Maps "net.mlir" to "net.safetensors". Throws an `Error` for any other extension.
std::string parameterPathFor(const std::string &textPath);

/// Whether `writeEditableModel` wrote this .safetensors file.
bool isEmittedParameterFile(llvm::StringRef contents);

/// Takes a model whose parameters have their values. Throws an `Error` if a file cannot be
/// written.
void writeEditableModel(snn::ModelOp source, const std::string &textPath);

} // namespace snncc
