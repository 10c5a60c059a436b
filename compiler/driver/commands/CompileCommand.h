// `snncc MODEL -o NAME`: compiles a model.
#pragma once

#include "compiler/Precision.h"
#include "compiler/codegen/Passes.h"
#include "compiler/import/Import.h"

namespace snncc {

enum class Artifact { Executable, Shared, Weights, Mlir, Llvm, Ptx, Cubin };

struct CompileOptions {
  ModelSource model;
  /// May be empty if only an explanation is wanted.
  std::string outputPath;
  Artifact artifact = Artifact::Executable;
  std::optional<Precision> precision;
  /// The weight file of a program that the new one must fit.
  std::optional<std::string> like;
  /// A weight file that must fit the new program.
  std::optional<std::string> formatsOf;
  bool embedsWeights = false;
  /// The name of a library's own header and functions. Default: from the library's.
  std::optional<std::string> prefix;
  /// As --probe takes them.
  std::vector<std::string> probes;
  std::string target = "host";
  /// As --gpu takes them. Default: the target's.
  std::optional<std::string> gpus;
  std::optional<std::string> ptxas;
  GpuSchedule schedule = GpuSchedule::Auto;
  bool explain = false;
};

/// Prints what is wrong with the model, and throws an `io::Error` for any other file or an option.
mlir::LogicalResult runCompile(const CompileOptions &options);

} // namespace snncc
