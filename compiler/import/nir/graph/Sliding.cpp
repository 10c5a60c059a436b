#include "compiler/import/nir/graph/Sliding.h"

#include "compiler/import/nir/graph/Dimensions.h"

namespace snncc::nir {
namespace {

/// Reads a field with one number for each axis, or one for all.
Shape perAxis(const Graph &graph, const Node &node, const std::string &field, int64_t least,
              const Shape &otherwise) {
  Shape numbers = wholeNumbers(graph, node, field, least);
  if (numbers.size() == 1)
    numbers.resize(node.windowAxes(), numbers.front());
  if (!numbers.empty() && numbers.size() != node.windowAxes())
    throw graph.error(
        fmt::format("'{}' of node {} has {} values", field, node.quotedName(), numbers.size()),
        fmt::format("{} takes one, or one for each axis", node.traits().name));
  return numbers.empty() ? otherwise : numbers;
}

int64_t groupsOf(const Graph &graph, const Node &node) {
  return wholeNumber(graph, node, "groups", 1).value_or(1);
}

const Shape &weightShapeOf(const Graph &graph, const Node &node) {
  const Shape &weight = node.fields.at("weight").shape;
  if (weight.size() != node.windowAxes() + 2)
    throw graph.error(fmt::format("'weight' of node {} has shape {}", node.quotedName(), weight),
                      fmt::format("{} takes [out, in / groups, {}", node.traits().name,
                                  node.windowAxes() == 1 ? "length]" : "height, width]"));
  return weight;
}

void checkChannels(const Graph &graph, const Node &node, const Shape &input) {
  const Shape &weight = weightShapeOf(graph, node);
  const int64_t groups = groupsOf(graph, node);
  const std::string note =
      fmt::format("{} has weight {}, read as [out, in / groups, kernel...], in {}",
                  node.quotedName(), weight, counted(groups, "group"));
  if (weight[0] % groups != 0)
    throw graph.error(fmt::format("node {} cannot divide {} among its groups", node.quotedName(),
                                  counted(weight[0], "output channel")),
                      note);
  if (weight[1] * groups != input.front())
    throw graph.error(fmt::format("node {} takes {}, but is given {}", node.quotedName(),
                                  counted(weight[1] * groups, "channel"), input),
                      note);
  const auto bias = node.fields.find("bias");
  if (bias != node.fields.end() && !broadcastsTo(bias->second.shape, weight[0]))
    throw graph.error(fmt::format("node {} gives {}, but has 'bias' of shape {}", node.quotedName(),
                                  counted(weight[0], "channel"), bias->second.shape));
}

Shape fitInput(const Graph &graph, const Node &node, const Shape &input) {
  const size_t rank = node.windowAxes() + 1;
  Shape fitted = dropLeadingOnes(input, rank);
  if (fitted.size() == rank - 1)
    fitted.insert(fitted.begin(), 1);
  if (fitted.size() != rank)
    throw graph.error(fmt::format("node {} takes [channels, {}, but is given {}", node.quotedName(),
                                  rank == 2 ? "length]" : "height, width]", input));
  return fitted;
}

int64_t reachOf(const Sliding &sliding, size_t axis) {
  return (sliding.kernel[axis] - 1) * sliding.dilation[axis] + 1;
}

/// If the padding is odd, the extra zero goes at the end. PyTorch allows no stride here; with one,
/// this is JAX's rule.
void padToKeepSize(Sliding &sliding) {
  for (size_t axis = 0; axis < sliding.kernel.size(); ++axis) {
    const int64_t size = sliding.takes[axis + 1];
    const int64_t lastStart = (size - 1) / sliding.stride[axis] * sliding.stride[axis];
    const int64_t zeros = std::max<int64_t>(lastStart + reachOf(sliding, axis) - size, 0);
    sliding.paddingBefore[axis] = zeros / 2;
    sliding.paddingAfter[axis] = zeros - zeros / 2;
  }
}

void pad(const Graph &graph, const Node &node, Sliding &sliding) {
  sliding.paddingBefore = perAxis(graph, node, "padding", 0, Shape(node.windowAxes(), 0));
  sliding.paddingAfter = sliding.paddingBefore;
  const auto field = node.fields.find("padding");
  if (field == node.fields.end() || !field->second.values.empty())
    return;
  const llvm::StringRef rule = field->second.text;
  if (rule.equals_insensitive("same"))
    padToKeepSize(sliding);
  else if (!rule.equals_insensitive("valid"))
    throw graph.error(fmt::format("'padding' of node {} is {}", node.quotedName(), quote(rule)),
                      "it takes numbers, 'same' or 'valid'");
}

} // namespace

Sliding slideOver(const Graph &graph, const Node &node, const Shape &input) {
  const Shape ones(node.windowAxes(), 1);
  Sliding sliding{.takes = fitInput(graph, node, input)};
  if (node.isConv()) {
    checkChannels(graph, node, sliding.takes);
    const Shape &weight = weightShapeOf(graph, node);
    sliding.kernel.assign(weight.begin() + 2, weight.end());
    sliding.gives = {weight.front()};
  } else {
    sliding.kernel = perAxis(graph, node, "kernel_size", 1, ones);
    sliding.gives = {sliding.takes.front()};
  }
  sliding.stride = perAxis(graph, node, "stride", 1, node.isConv() ? ones : sliding.kernel);
  sliding.dilation = perAxis(graph, node, "dilation", 1, ones);
  pad(graph, node, sliding);

  for (size_t axis = 0; axis < node.windowAxes(); ++axis) {
    const int64_t padded =
        sliding.paddingBefore[axis] + sliding.takes[axis + 1] + sliding.paddingAfter[axis];
    const int64_t reach = reachOf(sliding, axis);
    if (reach > padded)
      throw graph.error(fmt::format("the window of node {} spans {} values, but its input {} has "
                                    "{} along dimension {}, padding included",
                                    node.quotedName(), reach, sliding.takes, padded, axis + 1));
    sliding.gives.push_back((padded - reach) / sliding.stride[axis] + 1);
  }
  return sliding;
}

Shape statedConvInput(const Graph &graph, const Node &node) {
  Shape shape = perAxis(graph, node, "input_shape", 1, {});
  if (!shape.empty())
    shape.insert(shape.begin(), weightShapeOf(graph, node)[1] * groupsOf(graph, node));
  return shape;
}

} // namespace snncc::nir
