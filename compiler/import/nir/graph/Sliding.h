// How the window of a convolution or a pool slides over its input, as in PyTorch.
#pragma once

#include "compiler/import/nir/graph/Graph.h"

namespace snncc::nir {

struct Sliding {
  // Each has an entry for each axis after the channels.
  Shape kernel;
  Shape stride;
  Shape dilation;
  Shape paddingBefore;
  Shape paddingAfter;

  Shape takes; // The input's shape, with exactly one axis before those.
  Shape gives;
};

/// Throws Error if the node's fields are unsound, or do not fit a frame of shape `input`.
Sliding slideOver(const Graph &graph, const Node &node, const Shape &input);

/// Returns the input shape that a convolution states, or an empty one. Only a bare node needs it.
Shape statedConvInput(const Graph &graph, const Node &node);

} // namespace snncc::nir
