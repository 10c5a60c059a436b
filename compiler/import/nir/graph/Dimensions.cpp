#include "compiler/import/nir/graph/Dimensions.h"

#include <cmath>

namespace snncc::nir {
namespace {

io::Shape withRank(llvm::ArrayRef<int64_t> shape, size_t rank) {
  io::Shape padded = dropLeadingOnes(shape, /*leastRank=*/0);
  padded.insert(padded.begin(), rank - padded.size(), 1);
  return padded;
}

Field broadcast(const Field &field, const io::Shape &shape) {
  const io::Shape own = withRank(field.shape, shape.size());
  Field filled{.shape = shape, .values = std::vector<double>(io::elementCount(shape))};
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

io::Shape dropLeadingOnes(llvm::ArrayRef<int64_t> shape, size_t leastRank) {
  while (shape.size() > leastRank && shape.front() == 1)
    shape = shape.drop_front();
  return shape;
}

io::Shape wholeNumbers(const Graph &graph, const Node &node, const std::string &field,
                       int64_t least) {
  io::Shape numbers;
  if (const auto found = node.fields.find(field); found != node.fields.end())
    for (const double value : found->second.values) {
      if (value < static_cast<double>(least) || value > snn::kLargestFrame ||
          value != std::floor(value))
        throw graph.error(
            io::concat("'", field, "' of node ", node.quotedName(), " holds ", value),
            io::concat("it takes whole numbers from ", least, " to ", snn::kLargestFrame));
      numbers.push_back(static_cast<int64_t>(value));
    }
  return numbers;
}

std::optional<int64_t> wholeNumber(const Graph &graph, const Node &node, const std::string &field,
                                   int64_t least) {
  const io::Shape numbers = wholeNumbers(graph, node, field, least);
  if (numbers.size() > 1)
    throw graph.error(io::concat("'", field, "' of node ", node.quotedName(), " has ",
                                 numbers.size(), " values, but takes one"));
  return numbers.empty() ? std::nullopt : std::optional(numbers.front());
}

bool broadcastsTo(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> target) {
  const io::Shape own = dropLeadingOnes(shape, /*leastRank=*/0);
  return own.size() <= target.size() &&
         std::ranges::equal(own, target.take_back(own.size()),
                            [](int64_t size, int64_t full) { return size == 1 || size == full; });
}

io::Shape jointFieldShape(const Graph &graph, const Node &node) {
  io::Shape joint = {1};
  for (const auto &[name, field] : node.fields) {
    const size_t rank = std::max(joint.size(), dropLeadingOnes(field.shape).size());
    joint = withRank(joint, rank);
    std::ranges::transform(joint, withRank(field.shape, rank), joint.begin(), std::ranges::max);
  }

  std::string listing;
  bool allFit = true;
  for (const auto &[name, field] : node.fields)
    if (field.values.size() > 1) {
      io::appendItem(listing, io::concat("'", name, "' of shape ", field.shape));
      allFit &= broadcastsTo(field.shape, joint);
    }
  if (!allFit)
    throw graph.error(
        io::concat("the fields of node ", node.quotedName(), " do not fit together: ", listing));
  return joint;
}

Node broadcastFields(Node node, const io::Shape &shape) {
  for (auto &[name, field] : node.fields)
    if (field.values.size() != 1 && std::ssize(field.values) != io::elementCount(shape))
      field = broadcast(field, shape);
  return node;
}

io::Shape flattenedShape(const Graph &graph, const Node &node, io::Shape shape, bool feedsVector) {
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
    return {io::elementCount(shape)};
  if (first > last || last >= rank)
    throw graph.error(io::concat("node ", node.quotedName(), " cannot flatten ", shape,
                                 " from start_dim ", startDim, " to end_dim ", endDim));

  const auto begin = shape.begin() + std::max<int64_t>(first - dropped, 0);
  const auto end = shape.begin() + std::max<int64_t>(last - dropped, 0) + 1;
  *begin = io::elementCount({begin, end});
  shape.erase(begin + 1, end);
  return shape;
}

} // namespace snncc::nir
