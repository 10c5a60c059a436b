// Puts nodes, and the terms of each sum, in an order that names and file order do not affect.
#pragma once

#include "compiler/import/nir/graph/Shapes.h"

namespace snncc::nir {

struct OrderedNode {
  NodeId id;
  std::vector<Edge> inputs; // These are added from left to right.
};

/// Each node comes after the sources of its edges that do not lag. Parameters matter only between
/// nodes that the structure cannot tell apart, so retraining keeps the structure. The names of
/// ports, which say what data they carry, matter only between nodes that are alike in all else.
std::vector<OrderedNode> orderNodes(const Graph &graph, const Wiring &wiring,
                                    llvm::ArrayRef<NodeShapes> shapes,
                                    llvm::ArrayRef<Conventions> conventions);

} // namespace snncc::nir
