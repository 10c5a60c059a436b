// A model as its author wrote it, in words that outlast the compiler's passes and MLIR's printer.
#pragma once

#include "dialect/Ops.h"

namespace snncc {

/// Returns a line for the model and for each op of its scans, in pre-order. Names do not count.
/// Neither do the parameters' values and the arithmetic on them, of which a weight file holds the
/// results.
std::vector<std::string> structureOf(snn::ModelOp source);

/// Returns the op that each of those lines describes.
llvm::SmallVector<mlir::Operation *> structuralOpsOf(snn::ModelOp source);

/// Reports the first of `ops` whose line in `ours` is not that of the file at `path`.
mlir::LogicalResult compareStructures(llvm::ArrayRef<mlir::Operation *> ops,
                                      llvm::ArrayRef<std::string> ours,
                                      llvm::ArrayRef<std::string> theirs, llvm::StringRef path,
                                      llvm::StringRef advice);

} // namespace snncc
