// Finds the shape of each node's frame, and checks that nodes fit together.
#pragma once

#include "compiler/import/nir/Flatten.h"

namespace snncc::nir {

/// The shape that each node of the wiring gives, by NodeId. Throws io::Error unless every edge
/// fits, and each of a node's biases and neuron fields has one value or one for each neuron.
std::vector<io::Shape> inferShapes(const Graph &graph, const Wiring &wiring,
                                   llvm::ArrayRef<Conventions> conventions);

} // namespace snncc::nir
