// Keeps a command's outputs from overwriting the user's files. Each function throws an `Error`
// if one would.
#pragma once

#include "compiler/driver/commands/CompileCommand.h"

namespace snncc {

void refuseToReplace(const std::string &sourcePath, const std::string &outputPath);

/// Guards all of a model's files, the parameters that it names for itself included.
void refuseToReplace(const ModelSource &source, mlir::ModuleOp module,
                     const std::string &outputPath);

/// Checks -o and the files that are written beside it. No option names those, so a file that is
/// there already must be one that snncc wrote, or NAME.snnw.
void checkOutputs(const CompileOptions &options, mlir::ModuleOp source);

} // namespace snncc
