// Where each value of a result comes from, when axes are repeated or put in another order.
#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace snncc::reference {

/// For each value of a result, in row-major order, the position of a value in the source.
using Sources = std::vector<int64_t>;

/// As NumPy broadcasts an array of shape `from` to the shape `to`.
Sources broadcastSources(llvm::ArrayRef<int64_t> from, llvm::ArrayRef<int64_t> to);

/// Axis `i` of the result is axis `axes[i]` of the source, in which -1 is the last.
Sources permutedSources(llvm::ArrayRef<int64_t> from, llvm::ArrayRef<int64_t> axes);

} // namespace snncc::reference
