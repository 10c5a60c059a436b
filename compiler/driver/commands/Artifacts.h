// Writes what --emit asks for.
#pragma once

#include "compiler/driver/commands/CompileCommand.h"
#include "compiler/emit/CompiledModel.h"
#include "compiler/target/Platform.h"
#include "runtime/support/OutputFile.h"

namespace snncc {

/// A file that is written beside the one that -o names.
struct Companion {
  std::string path;
  const char *role;
  /// Tells from an existing file's contents whether snncc wrote it. If null, any may be replaced.
  bool (*isOurs)(llvm::StringRef contents);
  /// What to do about a file that it did not write.
  const char *cure;
  /// The contents, where they do not depend on the model.
  std::string text;
};

/// Names NAME.snnw, beside a program or a library.
std::string weightPathFor(const CompileOptions &options);

/// Returns a library's headers, and its files for CMake and pkg-config.
std::vector<Companion> libraryCompanionsOf(const CompileOptions &options);

/// Writes any artifact but `Mlir` to `output`, and commits it with the files that go beside it.
mlir::LogicalResult writeArtifact(CompiledModel &compiled, const CompileOptions &options,
                                  const Platform &platform, OutputFile &output);

} // namespace snncc
