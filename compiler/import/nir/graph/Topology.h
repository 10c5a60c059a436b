// Distances and loops in a list of edges.
#pragma once

#include "compiler/import/nir/graph/Graph.h"

namespace snncc::nir {

enum class Direction { Forward, Backward };

inline constexpr int64_t kUnreachable = INT64_MAX;

/// Returns each node's distance in edges from the nearest of `starts`, or kUnreachable.
std::vector<int64_t> distancesFrom(llvm::ArrayRef<NodeId> starts, Direction direction,
                                   llvm::ArrayRef<Edge> edges, size_t nodeCount);

struct Component {
  std::vector<NodeId> nodes; // These are in ascending order.
  bool hasCycle;
};

/// Returns the strongly connected components of the nodes that have an edge, each after all those
/// that its edges lead to.
std::vector<Component> findComponents(llvm::ArrayRef<Edge> edges, size_t nodeCount);

/// Returns the strongly connected components that hold a cycle, each in ascending order.
std::vector<std::vector<NodeId>> findLoops(llvm::ArrayRef<Edge> edges, size_t nodeCount);

} // namespace snncc::nir
