// `snncc MODEL -o NAME`: compiles a model.
#pragma once

#include "compiler/driver/pipeline/Pipeline.h"
#include "compiler/import/Import.h"
#include "runtime/weights/Precision.h"

namespace snncc {

enum class Artifact { Executable, Shared, Static, Weights, Mlir, Llvm, Ptx, Cubin };

struct CompileOptions {
  ModelSource model;
  /// This may be empty if only --explain is wanted.
  std::string outputPath;
  Artifact artifact = Artifact::Executable;
  std::optional<Precision> precision;
  /// --like: the weight file of an existing program, which the new weights must fit.
  std::optional<std::string> like;
  /// --formats-of: a weight file that must fit the new program.
  std::optional<std::string> formatsOf;
  bool embedsWeights = false;
  /// The name of a library's own header and functions. It defaults to the library's name.
  std::optional<std::string> prefix;
  /// The values of --probe.
  std::vector<std::string> probes;
  /// These count only with --train, which `model` records.
  TrainingOptions training;
  std::string target = "host";
  /// The value of --gpu. It defaults to the target's GPUs.
  std::optional<std::string> gpus;
  std::optional<std::string> ptxas;
  GpuSchedule schedule = GpuSchedule::Auto;
  bool explain = false;
  std::optional<std::string> axesPath; // --write-axes

  bool isLibrary() const { return artifact == Artifact::Shared || artifact == Artifact::Static; }
  /// Whether the file needs the permission to be executed.
  bool isLoadable() const {
    return artifact == Artifact::Executable || artifact == Artifact::Shared;
  }
  /// A static library has no place of its own at run time, beside which its weights could lie.
  bool holdsWeights() const { return embedsWeights || artifact == Artifact::Static; }
};

/// Prints the model's errors. Throws an `Error` for a bad option or any other bad file.
mlir::LogicalResult runCompile(const CompileOptions &options);

} // namespace snncc
