// Reads a model from any of the formats that snncc takes.
#pragma once

#include "dialect/Ops.h"

#include <optional>
#include <string>
#include <vector>

namespace snncc {

/// A model's file, and what that file does not say.
struct ModelSource {
  std::string path;                           // .mlir or .nir
  std::optional<std::string> weightsPath;     // --weights
  std::optional<uint64_t> randomSeed;         // --random-weights
  std::optional<std::string> preset;          // --from
  std::optional<std::string> semanticsPath;   // --semantics
  std::vector<std::string> settings;          // --set, each [NODE:]KEY=VALUE
  std::optional<snn::ValueKind> inputKind;    // --input
  std::optional<std::string> outputFrom;      // --output-from
  std::vector<std::string> ignoredParameters; // --ignore-parameters, each a name or a glob
  std::optional<std::string> binning;         // --binning
  /// A command that needs only shapes sets this, so that a missing parameter file is no error.
  bool mayLackValues = false;
};

/// Returns a verified module that holds one `snn.model`, each of whose parameters has its value.
/// On failure it reports diagnostics to `context` and returns null. A diagnostic about a file as a
/// whole has that file's location with line 0.
mlir::OwningOpRef<mlir::ModuleOp> importModel(const ModelSource &source,
                                              mlir::MLIRContext &context);

} // namespace snncc
