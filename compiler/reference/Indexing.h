// Where each value of a result comes from, when axes are repeated or put in another order.
#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace snncc::reference {

/// Maps each value of a result, in row-major order, to a position in the source.
using Sources = std::vector<int64_t>;

/// Broadcasts the shape `from` to the shape `to`, as NumPy does.
Sources broadcastSources(llvm::ArrayRef<int64_t> from, llvm::ArrayRef<int64_t> to);

/// Axis `i` of the result is axis `axes[i]` of the source, in which -1 is the last.
Sources permutedSources(llvm::ArrayRef<int64_t> from, llvm::ArrayRef<int64_t> axes);

} // namespace snncc::reference
