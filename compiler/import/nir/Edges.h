// Finds the nodes that the names in a NIR file's edges stand for.
#pragma once

#include "compiler/import/Faults.h"
#include "compiler/import/nir/graph/Graph.h"

namespace snncc::nir {

struct NamedEdge {
  std::optional<NodeId> parent; // The nested graph that lists it.
  std::string from;
  std::string to;
};

/// A name is that of a node in the edge's own graph or, failing that, `sub.node` for one inside a
/// nested graph. It is a fault if a name is unknown or ambiguous, or an edge is there twice.
std::vector<Edge> resolveEdges(const Graph &graph, llvm::ArrayRef<NamedEdge> edges, Faults &faults);

} // namespace snncc::nir
