// `snncc MODEL -o NAME`: compiles a model.
#pragma once

#include "compiler/import/Import.h"

namespace snncc {

enum class Artifact { Executable, Llvm };

struct CompileOptions {
  ModelSource model;
  std::string outputPath;
  Artifact artifact = Artifact::Executable;
};

/// Prints what is wrong with the model, and throws an `io::Error` for any other file.
mlir::LogicalResult runCompile(const CompileOptions &options);

} // namespace snncc
