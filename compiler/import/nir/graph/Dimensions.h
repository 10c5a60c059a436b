// Arithmetic on the shapes of frames and fields.
#pragma once

#include "compiler/import/nir/graph/Graph.h"

namespace snncc::nir {

/// Exporters leave axes for batch and time in front, of size 1.
Shape dropLeadingOnes(llvm::ArrayRef<int64_t> shape, size_t leastRank = 1);

/// Reads a field that must hold integers of at least `least`. An absent field gives an empty list.
Shape wholeNumbers(const Graph &graph, const Node &node, const std::string &field, int64_t least);

/// Works like `wholeNumbers`, for a field of one value.
std::optional<int64_t> wholeNumber(const Graph &graph, const Node &node, const std::string &field,
                                   int64_t least);

/// Applies NumPy's rule, once leading ones are dropped.
bool broadcastsTo(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> target);

/// Returns the smallest shape to which all of a node's fields broadcast, or throws Error.
Shape jointFieldShape(const Graph &graph, const Node &node);

/// Broadcasts each field that has several values to `shape`.
Node broadcastFields(Node node, const Shape &shape);

/// Returns a Flatten node's output shape. `feedsVector` says that the next node takes one
/// dimension.
Shape flattenedShape(const Graph &graph, const Node &node, Shape shape, bool feedsVector);

inline Shape withChannelsLast(Shape shape) {
  std::ranges::rotate(shape, shape.begin() + 1);
  return shape;
}

} // namespace snncc::nir
