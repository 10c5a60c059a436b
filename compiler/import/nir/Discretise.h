// Turns a node's fields into the f32 numbers of one time step. All of it throws io::Error where a
// number does not fit an f32, or would make the step's result NaN.
#pragma once

#include "compiler/import/nir/Conventions.h"

namespace snncc::nir {

/// One for each neuron, or one for all.
using Values = std::vector<float>;

struct Synapses {
  Values weights; // [in, out]
  Values bias;    // Empty if it adds nothing.
};

/// These take a node whose shapes have been checked.
Synapses discretiseLinear(const Graph &graph, const Node &node, const Conventions &conventions);

/// Leaves out the terms that do nothing.
std::map<snn::Coefficient, Values> discretiseNeuron(const Graph &graph, const Node &node,
                                                    const Conventions &conventions);

inline bool areAll(const Values &values, float value) {
  return llvm::all_of(values, [&](float each) { return each == value; });
}

} // namespace snncc::nir
