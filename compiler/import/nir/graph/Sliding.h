// How the window of a convolution or a pool slides over its input, as in PyTorch.
#pragma once

#include "compiler/import/nir/graph/Graph.h"

namespace snncc::nir {

struct Sliding {
  // Each has an entry for each axis after the channels.
  io::Shape kernel;
  io::Shape stride;
  io::Shape dilation;
  io::Shape paddingBefore;
  io::Shape paddingAfter;

  io::Shape takes; // The input's shape, with exactly one axis before those.
  io::Shape gives;
};

/// Throws io::Error if the node's fields are unsound, or do not fit a frame of shape `input`.
Sliding slideOver(const Graph &graph, const Node &node, const io::Shape &input);

/// Returns the input shape that a convolution states, or an empty one. Only a bare node needs it.
io::Shape statedConvInput(const Graph &graph, const Node &node);

} // namespace snncc::nir
