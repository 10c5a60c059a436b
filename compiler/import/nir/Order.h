// Puts nodes, and the terms of each sum, in an order that names and file order do not affect.
#pragma once

#include "compiler/import/nir/Flatten.h"

namespace snncc::nir {

struct OrderedNode {
  NodeId id;
  std::vector<Edge> inputs; // To be added from left to right.
};

/// Each node comes after the sources of its edges that do not lag. Parameters matter only between
/// nodes that the structure cannot tell apart, so retraining keeps the structure.
std::vector<OrderedNode> orderNodes(const Graph &graph, const Wiring &wiring,
                                    llvm::ArrayRef<io::Shape> shapes,
                                    llvm::ArrayRef<Conventions> conventions);

} // namespace snncc::nir
