// Turns graphs within graphs into one graph of the nodes that compute the output.
#pragma once

#include "compiler/import/nir/conventions/Conventions.h"

namespace snncc::nir {

/// A flat graph. Its only ports (Input and Output nodes) are `inputs` and `outputs`, and every
/// other node lies on a path between them. Two nodes may be joined more than once, where several
/// ways through ports led from one to the other.
struct Wiring {
  std::vector<NodeId> inputs; // Inputs and outputs are sorted by name.
  std::vector<NodeId> outputs;
  std::vector<NodeId> nodes; // The nearest to an input comes first.
  std::vector<Edge> edges;
  std::vector<NodeId> unused; // Nodes that were left out: they lead to no output.

  /// Each node's distance in edges from the nearest input, and to the nearest output.
  std::vector<int64_t> fromInput;
  std::vector<int64_t> toOutput;
};

/// `conventions` has an entry for each node. Throws Error if there is no such graph.
Wiring flatten(const Graph &graph, llvm::ArrayRef<Conventions> conventions);

} // namespace snncc::nir
