// Distances and loops in a list of edges.
#pragma once

#include "compiler/import/nir/Graph.h"

namespace snncc::nir {

enum class Direction { Forward, Backward };

inline constexpr int64_t kUnreachable = INT64_MAX;

/// For each node, the fewest edges that lead to it from one of `starts`, or kUnreachable.
std::vector<int64_t> distancesFrom(llvm::ArrayRef<NodeId> starts, Direction direction,
                                   llvm::ArrayRef<Edge> edges, size_t nodeCount);

/// The strongly connected components that hold a cycle, each in ascending order.
std::vector<std::vector<NodeId>> findLoops(llvm::ArrayRef<Edge> edges, size_t nodeCount);

} // namespace snncc::nir
