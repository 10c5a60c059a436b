// Finds the shape of each node's frames, and checks that nodes fit together.
#pragma once

#include "compiler/import/nir/graph/Flatten.h"

namespace snncc::nir {

struct NodeShapes {
  Shape takes; // Its sources' shapes differ from this only in leading ones.
  Shape gives;

  auto operator<=>(const NodeShapes &) const = default;
};

/// Returns the shapes of the wiring's nodes, indexed by NodeId. Throws Error unless every edge
/// fits, and each node's biases and per-neuron fields broadcast to its output.
std::vector<NodeShapes> inferShapes(const Graph &graph, const Wiring &wiring,
                                    llvm::ArrayRef<Conventions> conventions);

} // namespace snncc::nir
