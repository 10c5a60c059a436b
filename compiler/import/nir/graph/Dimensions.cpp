#include "compiler/import/nir/graph/Dimensions.h"

#include <cmath>

namespace snncc::nir {
namespace {

Shape withRank(llvm::ArrayRef<int64_t> shape, size_t rank) {
  Shape padded = dropLeadingOnes(shape, /*leastRank=*/0);
  padded.insert(padded.begin(), rank - padded.size(), 1);
  return padded;
}

Field broadcast(const Field &field, const Shape &shape) {
  const Shape own = withRank(field.shape, shape.size());
  Field filled{.shape = shape, .values = std::vector<double>(elementCount(shape))};
  for (int64_t target = 0; target < std::ssize(filled.values); ++target) {
    int64_t source = 0;
    int64_t stride = 1;
    int64_t rest = target;
    for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
      source += own[axis] == 1 ? 0 : rest % shape[axis] * stride;
      stride *= own[axis];
    }
    filled.values[target] = field.values[source];
  }
  return filled;
}

} // namespace

Shape dropLeadingOnes(llvm::ArrayRef<int64_t> shape, size_t leastRank) {
  while (shape.size() > leastRank && shape.front() == 1)
    shape = shape.drop_front();
  return shape;
}

Shape wholeNumbers(const Graph &graph, const Node &node, const std::string &field, int64_t least) {
  Shape numbers;
  if (const auto found = node.fields.find(field); found != node.fields.end())
    for (const double value : found->second.values) {
      if (value < static_cast<double>(least) || value > snn::kLargestFrame ||
          value != std::floor(value))
        throw graph.error(
            fmt::format("'{}' of node {} holds {}", field, node.quotedName(),
                        describeNumber(value)),
            fmt::format("it takes whole numbers from {} to {}", least, snn::kLargestFrame));
      numbers.push_back(static_cast<int64_t>(value));
    }
  return numbers;
}

std::optional<int64_t> wholeNumber(const Graph &graph, const Node &node, const std::string &field,
                                   int64_t least) {
  const Shape numbers = wholeNumbers(graph, node, field, least);
  if (numbers.size() > 1)
    throw graph.error(fmt::format("'{}' of node {} has {} values, but takes one", field,
                                  node.quotedName(), numbers.size()));
  return numbers.empty() ? std::nullopt : std::optional(numbers.front());
}

bool broadcastsTo(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> target) {
  const Shape own = dropLeadingOnes(shape, /*leastRank=*/0);
  return own.size() <= target.size() &&
         std::ranges::equal(own, target.take_back(own.size()),
                            [](int64_t size, int64_t full) { return size == 1 || size == full; });
}

Shape jointFieldShape(const Graph &graph, const Node &node) {
  Shape joint = {1};
  for (const auto &[name, field] : node.fields) {
    const size_t rank = std::max(joint.size(), dropLeadingOnes(field.shape).size());
    joint = withRank(joint, rank);
    std::ranges::transform(joint, withRank(field.shape, rank), joint.begin(), std::ranges::max);
  }

  std::string listing;
  bool allFit = true;
  for (const auto &[name, field] : node.fields)
    if (field.values.size() > 1) {
      appendItem(listing, fmt::format("'{}' of shape {}", name, field.shape));
      allFit &= broadcastsTo(field.shape, joint);
    }
  if (!allFit)
    throw graph.error(
        fmt::format("the fields of node {} do not fit together: {}", node.quotedName(), listing));
  return joint;
}

Node broadcastFields(Node node, const Shape &shape) {
  for (auto &[name, field] : node.fields)
    if (field.values.size() != 1 && std::ssize(field.values) != elementCount(shape))
      field = broadcast(field, shape);
  return node;
}

Shape flattenedShape(const Graph &graph, const Node &node, Shape shape, bool feedsVector) {
  // The node counts any axes for batch and time that its own idea of the input has.
  const int64_t rank =
      std::max(std::ssize(shape), std::ssize(wholeNumbers(graph, node, "input_type", 0)));
  const int64_t dropped = rank - std::ssize(shape);
  const int64_t startDim = wholeNumber(graph, node, "start_dim", -rank).value_or(1);
  const int64_t endDim = wholeNumber(graph, node, "end_dim", -rank).value_or(-1);
  const int64_t first = startDim < 0 ? startDim + rank : startDim;
  const int64_t last = endDim < 0 ? endDim + rank : endDim;

  // Some exporters count a batch axis even so, which puts both ends one too far.
  const bool mayMeanAll = first <= dropped + 1 && (last == rank - 1 || last == rank);
  if (mayMeanAll && (feedsVector || shape.size() == 1))
    return {elementCount(shape)};
  if (first > last || last >= rank)
    throw graph.error(fmt::format("node {} cannot flatten {} from start_dim {} to end_dim {}",
                                  node.quotedName(), shape, startDim, endDim));

  const auto begin = shape.begin() + std::max<int64_t>(first - dropped, 0);
  const auto end = shape.begin() + std::max<int64_t>(last - dropped, 0) + 1;
  *begin = elementCount({begin, end});
  shape.erase(begin + 1, end);
  return shape;
}

} // namespace snncc::nir
