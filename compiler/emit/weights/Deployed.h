// `--like OLD.snnw`: holds new weights to what a deployed program was compiled for.
#pragma once

#include "compiler/emit/CompiledModel.h"

namespace snncc {

/// What a weight file says of its program.
struct Deployed {
  std::string path;
  Precision precision;
  uint64_t signature;
  std::vector<std::string> structure;
  /// For each of `integerProductsOf`.
  llvm::SmallVector<int64_t> limbs;
  /// As --binning takes it, or empty.
  std::string binning;

  /// Throws an `io::Error` unless `path` is a whole weight file.
  static Deployed read(const std::string &path);

  /// Reports the first op of `source` that differs from the program's.
  mlir::LogicalResult verifyStructure(snn::ModelOp source) const;

  /// New weights would bring the model's binning. Throws if that is not the program's, as when the
  /// program was compiled with a --binning that has been forgotten since.
  void checkBinning(snn::ModelOp source) const;

  /// Reports each layer that needs more limbs than the program has.
  mlir::LogicalResult verifyFormats(const CompiledModel &compiled) const;
};

} // namespace snncc
