// Reads a NIR file into a graph.
#pragma once

#include "compiler/import/nir/graph/Graph.h"

namespace snncc::nir {

/// Throws Error if the file is unsound or has nodes of unsupported types. A file that holds
/// one bare node becomes a graph of that node, named "node", between an Input and an Output.
Graph readGraph(const std::string &path);

} // namespace snncc::nir
