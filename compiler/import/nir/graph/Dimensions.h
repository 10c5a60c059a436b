// Arithmetic on the shapes of frames and fields.
#pragma once

#include "compiler/import/nir/graph/Graph.h"

namespace snncc::nir {

/// Exporters leave axes for batch and time in front, of size 1.
io::Shape dropLeadingOnes(llvm::ArrayRef<int64_t> shape, size_t leastRank = 1);

/// The values of a field that must hold whole numbers from `least` on. Empty if it is absent.
io::Shape wholeNumbers(const Graph &graph, const Node &node, const std::string &field,
                       int64_t least);

/// As `wholeNumbers`, for a field of one value.
std::optional<int64_t> wholeNumber(const Graph &graph, const Node &node, const std::string &field,
                                   int64_t least);

/// By NumPy's rule, once leading ones are dropped.
bool broadcastsTo(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> target);

/// The least shape to which all of a node's fields broadcast. Throws io::Error if there is none.
io::Shape jointFieldShape(const Graph &graph, const Node &node);

/// The node with each field of several values repeated to fill `shape`, to which it broadcasts.
Node broadcastFields(Node node, const io::Shape &shape);

/// What a Flatten node makes of `shape`. `feedsVector` says that what follows takes one dimension.
io::Shape flattenedShape(const Graph &graph, const Node &node, io::Shape shape, bool feedsVector);

inline io::Shape withChannelsLast(io::Shape shape) {
  std::ranges::rotate(shape, shape.begin() + 1);
  return shape;
}

} // namespace snncc::nir
