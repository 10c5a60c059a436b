// `snncc upgrade`: converts a weight file or a saved state of an older format.
#pragma once

#include "compiler/Precision.h"
#include "compiler/import/Import.h"

namespace snncc {

struct UpgradeOptions {
  ModelSource model;
  std::string oldPath;
  std::string outputPath;
  /// The file has its own. This one is only checked, so that a program's options can be repeated.
  std::optional<Precision> precision;
};

/// Prints what is wrong with the model, and throws an `io::Error` for any other file.
mlir::LogicalResult runUpgrade(const UpgradeOptions &options);

} // namespace snncc
