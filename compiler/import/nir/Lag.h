// Chooses the edges of each loop that lag, which means that they carry the previous step's frame.
// NIR leaves that open.
#pragma once

#include "compiler/import/nir/graph/Flatten.h"

namespace snncc::nir {

/// A loop's heads are its neurons nearest to the input and, among those, farthest from the output.
/// An edge lags if it leaves one of the loop's neurons and comes to a head before any other neuron.
/// The same goes for the loops that are left, until the edges that do not lag form no cycle.
/// A Threshold counts as a neuron.
void markLaggingEdges(const Graph &graph, Wiring &wiring);

} // namespace snncc::nir
