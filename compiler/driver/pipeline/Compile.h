// Takes a model through the passes, for every target.
#pragma once

#include "compiler/codegen/Passes.h"
#include "compiler/emit/CompiledModel.h"

namespace snncc {

struct CodeOptions {
  Precision precision = Precision::Exact;
  llvm::ArrayRef<CpuIsa> isas;
  llvm::SmallVector<const GpuTarget *> gpus; // Oldest first.
  GpuSchedule schedule = GpuSchedule::Auto;
  /// As snn-choose-formats takes them.
  std::vector<std::string> wide;
  /// As `--probe` takes them: "LAYER", "LAYER.VARIABLE" or "all".
  std::vector<std::string> probes;
};

/// What the passes said of their decisions, a line each.
struct Decisions {
  std::vector<std::string> formats;
  std::vector<std::pair<const CpuIsa *, std::vector<std::string>>> cpus;
  std::vector<std::pair<const GpuTarget *, std::vector<std::string>>> gpus;
};

/// The GPU programs come with their PTX, but without cubins.
mlir::FailureOr<CompiledModel> compile(mlir::ModuleOp source, const CodeOptions &options,
                                       Decisions &decisions);

} // namespace snncc
