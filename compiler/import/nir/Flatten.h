// Turns graphs within graphs into one graph of the nodes that compute the output.
#pragma once

#include "compiler/import/nir/Conventions.h"

namespace snncc::nir {

/// Every node lies on a path from `input` to `output`, and those are its only ports. Two nodes may
/// be joined more than once, where several ways through ports led from one to the other.
struct Wiring {
  NodeId input;
  NodeId output;
  std::vector<NodeId> nodes; // The nearest to the input first.
  std::vector<Edge> edges;
  std::vector<NodeId> unused; // Linears and neurons that were left out: they lead to no output.

  /// By NodeId, and counted in edges.
  std::vector<int64_t> fromInput;
  std::vector<int64_t> toOutput;
};

/// `conventions` has an entry for each node. Throws io::Error if there is no such graph.
Wiring flatten(const Graph &graph, llvm::ArrayRef<Conventions> conventions);

} // namespace snncc::nir
