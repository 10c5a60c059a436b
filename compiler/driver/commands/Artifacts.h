// Writes what --emit asks for.
#pragma once

#include "compiler/driver/commands/CompileCommand.h"
#include "compiler/emit/CompiledModel.h"
#include "compiler/target/Platform.h"
#include "runtime/support/OutputFile.h"

namespace snncc {

inline bool isLinked(Artifact artifact) {
  return artifact == Artifact::Executable || artifact == Artifact::Shared;
}

/// These name the files beside a program or a library: NAME.snnw, snncc.h and PREFIX.h.
std::string weightPathFor(const CompileOptions &options);
std::string apiHeaderPathFor(const CompileOptions &options);
std::string ownHeaderPathFor(const CompileOptions &options);

/// Writes any artifact but `Mlir` to `output`, and commits it with the files that go beside it.
mlir::LogicalResult writeArtifact(CompiledModel &compiled, const CompileOptions &options,
                                  const Platform &platform, OutputFile &output);

} // namespace snncc
