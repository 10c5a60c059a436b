// Finds the shape of each node's frames, and checks that nodes fit together.
#pragma once

#include "compiler/import/nir/graph/Flatten.h"

namespace snncc::nir {

struct NodeShapes {
  io::Shape takes; // What its sources give differs from this in leading ones at most.
  io::Shape gives;

  auto operator<=>(const NodeShapes &) const = default;
};

/// By NodeId, for the nodes of the wiring. Throws io::Error unless every edge fits, and each of a
/// node's biases and per-neuron fields broadcasts to what it gives.
std::vector<NodeShapes> inferShapes(const Graph &graph, const Wiring &wiring,
                                    llvm::ArrayRef<Conventions> conventions);

} // namespace snncc::nir
