// Arithmetic on the shapes of frames and fields.
#pragma once

#include "compiler/import/nir/graph/Graph.h"

namespace snncc::nir {

/// Exporters leave axes for batch and time in front, of size 1.
io::Shape dropLeadingOnes(llvm::ArrayRef<int64_t> shape, size_t leastRank = 1);

/// Reads a field that must hold integers of at least `least`. An absent field gives an empty list.
io::Shape wholeNumbers(const Graph &graph, const Node &node, const std::string &field,
                       int64_t least);

/// Works like `wholeNumbers`, for a field of one value.
std::optional<int64_t> wholeNumber(const Graph &graph, const Node &node, const std::string &field,
                                   int64_t least);

/// Applies NumPy's rule, once leading ones are dropped.
bool broadcastsTo(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> target);

/// Returns the smallest shape to which all of a node's fields broadcast, or throws io::Error.
io::Shape jointFieldShape(const Graph &graph, const Node &node);

/// Broadcasts each field that has several values to `shape`.
Node broadcastFields(Node node, const io::Shape &shape);

/// Returns a Flatten node's output shape. `feedsVector` says that the next node takes one
/// dimension.
io::Shape flattenedShape(const Graph &graph, const Node &node, io::Shape shape, bool feedsVector);

inline io::Shape withChannelsLast(io::Shape shape) {
  std::ranges::rotate(shape, shape.begin() + 1);
  return shape;
}

} // namespace snncc::nir
