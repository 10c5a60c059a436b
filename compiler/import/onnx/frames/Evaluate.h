// Computes the nodes that do not depend on the input: weights, shapes, and the neurons at rest.
#pragma once

#include "compiler/import/onnx/frames/Node.h"

namespace snncc::onnx {

/// Returns the values of a node whose operands are constants, before any rounding to f32.
std::vector<double> evaluate(const Node &node);

/// Returns roughly how many operations `evaluate` takes.
double costOf(const Node &node);

/// Returns a constant's values, repeated to fill a shape to which it broadcasts.
std::vector<double> broadcastValues(const Frame &constant, ArrayRef<int64_t> shape);

/// Whether two constants agree, each value within a share of its magnitude or of 1. One with a
/// single value agrees with any size.
bool agree(const Node &first, const Node &second, double tolerance = 0);

} // namespace snncc::onnx
