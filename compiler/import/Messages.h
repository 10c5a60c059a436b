// Phrases and locations that the importers' diagnostics share.
#pragma once

#include "runtime/formats/array/Array.h"
#include "runtime/support/Text.h"

#include "mlir/IR/Location.h"

namespace snncc {

inline mlir::Location fileLocation(mlir::MLIRContext &context, llvm::StringRef path) {
  return mlir::FileLineColLoc::get(&context, path, 0, 0);
}

/// Returns text such as "'a', 'b' and 'c'". A long list is cut short.
std::string listNames(llvm::ArrayRef<std::string> names);

/// Says which of `names` is closest to one that was not found, and what the others are.
std::string suggestName(llvm::StringRef wanted, llvm::ArrayRef<std::string> names);

/// Returns text such as " at [2, 0]" for a row-major index, or an empty string for a scalar.
std::string describePosition(llvm::ArrayRef<int64_t> shape, int64_t index);

} // namespace snncc
