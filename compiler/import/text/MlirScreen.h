// Looks through MLIR text for what MLIR's own parser would crash on or misread.
#pragma once

#include "mlir/IR/MLIRContext.h"

namespace snncc {

/// The parser recurses into brackets and affine expressions without a bound, and turns a number
/// that is too large into an infinity. This reports the first such place in the file `path`.
mlir::LogicalResult screenMlirText(llvm::StringRef text, llvm::StringRef path,
                                   mlir::MLIRContext &context);

} // namespace snncc
