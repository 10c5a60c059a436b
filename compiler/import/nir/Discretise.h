// Turns a node's fields into the f32 numbers of one time step. All of it throws Error where a
// number does not fit an f32, or would make the step's result NaN.
#pragma once

#include "compiler/import/nir/conventions/Conventions.h"

namespace snncc::nir {

/// There is one value for each neuron, or one for all.
using Values = std::vector<float>;

struct Synapses {
  Values weights; // A matrix is [in, out], and a convolution keeps the file's layout.
  Values bias;    // This is empty if it adds nothing.
};

enum class Infinity { Allowed, Refused };

// These take a node whose shapes have been checked, and whose fields have been broadcast.

Values roundField(const Graph &graph, const Node &node, const std::string &name, Infinity infinity,
                  double divisor = 1);

/// The weights are divided by `divisor` before they are rounded.
Synapses discretiseSynapses(const Graph &graph, const Node &node, const Conventions &conventions,
                            double divisor);

/// Returns the delays in whole steps, for a frame of `channels` values.
Values discretiseDelay(const Graph &graph, const Node &node, const Conventions &conventions,
                       int64_t channels);

/// Leaves out the terms that do nothing.
std::map<snn::Coefficient, Values> discretiseNeuron(const Graph &graph, const Node &node,
                                                    const Conventions &conventions);

inline bool areAll(const Values &values, float value) {
  return llvm::all_of(values, [&](float each) { return each == value; });
}

} // namespace snncc::nir
