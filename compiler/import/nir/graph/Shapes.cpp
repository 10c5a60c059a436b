#include "compiler/import/nir/graph/Shapes.h"

#include "compiler/import/Faults.h"
#include "compiler/import/Limits.h"
#include "compiler/import/nir/graph/Dimensions.h"
#include "compiler/import/nir/graph/Sliding.h"
#include "compiler/import/nir/graph/Topology.h"

namespace snncc::nir {
namespace {

std::string describe(const Shape &shape) {
  return shape.size() == 1 ? fmt::to_string(shape.front()) : fmt::to_string(shape);
}

/// A shape stays empty where an error leaves it unknown, and then draws no further errors.
class ShapeInference {
public:
  ShapeInference(const Graph &graph, const Wiring &wiring, llvm::ArrayRef<Conventions> conventions)
      : graph(graph), wiring(wiring), conventions(conventions), shapes(graph.nodes.size()),
        sources(graph.nodes.size()), followsWindow(graph.nodes.size()),
        feedsVector(findFeeders([&](NodeId id) { return takesVector(id); })),
        feedsImage(findFeeders([&](NodeId id) { return takesImage(id); })),
        feedsConv1d(findFeeders([&](NodeId id) { return graph.nodes[id].windowAxes() == 1; })) {
    for (const Edge &edge : wiring.edges)
      sources[edge.to].push_back(edge.from);
  }

  std::vector<NodeShapes> run() && {
    Faults faults;
    for (const NodeId id : wiring.nodes)
      faults.attempt(graph.nodes[id].name, [&] { shapes[id] = checkSize(id, infer(id)); });
    for (const NodeId id : wiring.nodes)
      for (const NodeId source : sources[id])
        faults.attempt(graph.nodes[id].name, [&] { checkEdge(source, id); });
    faults.raise();
    checkTotal(wiring.inputs, "the Inputs", snn::kLargestFrame);
    checkTotal(wiring.outputs, "the Outputs", snn::kLargestFrame);
    checkTotal(wiring.nodes, "the nodes", kMostValues);
    return std::move(shapes);
  }

private:
  /// Finds for each node whether its frame reaches, in the same shape, a node that passes `test`.
  std::vector<bool> findFeeders(llvm::function_ref<bool(NodeId)> test) const {
    std::vector<NodeId> starts;
    std::vector<Edge> keeping;
    for (const Edge &edge : wiring.edges)
      if (test(edge.to))
        starts.push_back(edge.from);
      else if (graph.nodes[edge.to].keepsShape())
        keeping.push_back(edge);
    std::vector<bool> feeds;
    for (const int64_t distance :
         distancesFrom(starts, Direction::Backward, keeping, graph.nodes.size()))
      feeds.push_back(distance != kUnreachable);
    return feeds;
  }

  bool takesVector(NodeId id) const {
    const Node &node = graph.nodes[id];
    const auto shape = node.fields.find("shape");
    if (node.type != NodeType::Output || shape == node.fields.end())
      return node.isLinear();
    const llvm::ArrayRef<double> sizes = shape->second.values;
    return sizes.drop_while([](double size) { return size == 1; }).size() == 1;
  }

  /// A Flatten takes an image if it treats its first axis as channels.
  bool takesImage(NodeId id) const {
    const Node &node = graph.nodes[id];
    if (node.type != NodeType::Flatten)
      return node.windowAxes() == 2;
    const auto start = node.fields.find("start_dim");
    return conventions[id].flattenOrder == FlattenOrder::ChannelsLast ||
           (start != node.fields.end() && start->second[0] == 0);
  }

  NodeShapes infer(NodeId id) {
    const Node &node = graph.nodes[id];
    if (node.type == NodeType::Input)
      return {.gives = inputShape(id)};
    if (node.isLinear())
      return linearShapes(id);

    const Shape given = firstToArrive(id);
    if (node.keepsShape() || node.type == NodeType::Output) {
      const Shape stated = statedInput(id);
      // NIR computes an Output's shape, and gets it wrong for many windows.
      const bool isChecked = node.type != NodeType::Output || !followsWindow[id];
      return isChecked && !broadcastsTo(stated, given) ? NodeShapes{.takes = stated}
                                                       : NodeShapes{given, given};
    }
    if (given.empty())
      return {};
    if (node.type == NodeType::Flatten) {
      const bool moves = conventions[id].flattenOrder == FlattenOrder::ChannelsLast;
      return {given, flattenedShape(graph, node, moves ? withChannelsLast(given) : given,
                                    feedsVector[id])};
    }
    followsWindow[id] = true;
    const Sliding sliding = slideOver(graph, node, given);
    return {sliding.takes, sliding.gives};
  }

  /// Returns the shape with the most axes among the sources that lie nearer to the input.
  Shape firstToArrive(NodeId id) {
    Shape chosen;
    for (const NodeId source : sources[id])
      if (wiring.fromInput[source] < wiring.fromInput[id]) {
        if (shapes[source].gives.size() > chosen.size())
          chosen = shapes[source].gives;
        followsWindow[id] = followsWindow[id] || followsWindow[source];
      }
    return chosen;
  }

  /// Returns the input shape that a node's own fields state, or an empty one.
  Shape statedInput(NodeId id) const {
    const Node &node = graph.nodes[id];
    if (node.isLinear())
      return linearShapes(id).takes;
    if (node.isConv())
      return statedConvInput(graph, node);
    if (node.hasFieldsPerNeuron())
      return jointFieldShape(graph, node);
    if (node.type == NodeType::Flatten)
      return wholeNumbers(graph, node, "input_type", 1);
    return node.isPort() ? dropLeadingOnes(wholeNumbers(graph, node, "shape", 1)) : Shape();
  }

  /// A single channel is not mistaken for a batch axis. An Input without a shape takes its
  /// targets'.
  Shape inputShape(NodeId id) const {
    Shape shape = wholeNumbers(graph, graph.nodes[id], "shape", 1);
    if (shape.empty()) {
      shape = {1};
      for (const Edge &edge : wiring.edges)
        if (edge.from == id && boundedCount(statedInput(edge.to)) > boundedCount(shape))
          shape = statedInput(edge.to);
    }
    if (feedsImage[id])
      return dropLeadingOnes(shape, /*leastRank=*/3);
    return dropLeadingOnes(shape, /*leastRank=*/feedsConv1d[id] ? 2 : 1);
  }

  NodeShapes linearShapes(NodeId id) const {
    const Node &node = graph.nodes[id];
    const Shape weight = dropLeadingOnes(node.fields.at("weight").shape, /*leastRank=*/2);
    if (weight.size() != 2)
      throw graph.error(fmt::format("'weight' of node {} has shape {}, but must be a matrix",
                                    node.quotedName(), weight));
    NodeShapes own{.takes = {weight[1]}, .gives = {weight[0]}};
    if (conventions[id].weightLayout == WeightLayout::InOut)
      std::swap(own.takes, own.gives);

    const auto bias = node.fields.find("bias");
    if (bias != node.fields.end() && !broadcastsTo(bias->second.shape, own.gives))
      throw graph.error(fmt::format("node {} gives {} outputs, but has 'bias' of shape {}",
                                    node.quotedName(), describe(own.gives), bias->second.shape),
                        explainWeight(id));
    return own;
  }

  void checkEdge(NodeId from, NodeId to) const {
    const Shape &given = shapes[from].gives;
    const Shape &taken = shapes[to].takes;
    if (given.empty() || taken.empty() || dropLeadingOnes(given) == dropLeadingOnes(taken))
      return;
    throw graph.error(fmt::format("node {} takes {}{}, but {} gives {}",
                                  graph.nodes[to].quotedName(), describe(taken),
                                  taken == Shape{1} ? " input" : " inputs",
                                  graph.nodes[from].quotedName(), describe(given)),
                      explainMismatch(from, to));
  }

  std::string explainMismatch(NodeId from, NodeId to) const {
    const Node &target = graph.nodes[to];
    const Shape &given = shapes[from].gives;
    if (graph.nodes[from].type == NodeType::Input && given.size() == 2 && target.isLinear() &&
        given.back() == shapes[to].takes.front())
      return "if the Input's first axis is time, export the model with a sample of one step; "
             "otherwise a Flatten of all axes must come before a dense layer";
    if (given.size() > 1 && target.isLinear())
      return "a dense layer takes one dimension, so a Flatten of all axes must come before it";
    if (given.size() > 1 && target.hasFieldsPerNeuron() && shapes[to].gives.empty()) {
      Shape perChannel(given.size(), 1);
      perChannel.front() = given.front();
      return fmt::format("fields broadcast as in NumPy: a value for each channel has the shape {}",
                         perChannel);
    }
    return explainWeight(target.isLinear() ? to : from);
  }

  /// Returns an empty string unless the node has a matrix.
  std::string explainWeight(NodeId id) const {
    const Node &node = graph.nodes[id];
    if (!node.isLinear())
      return {};
    const bool isOutIn = conventions[id].weightLayout == WeightLayout::OutIn;
    return fmt::format("{} has weight {}, read as {}; see --set weight_layout", node.quotedName(),
                       node.fields.at("weight").shape, isOutIn ? "[out, in]" : "[in, out]");
  }

  NodeShapes checkSize(NodeId id, NodeShapes own) const {
    if (boundedCount(own.gives) > snn::kLargestFrame)
      throw graph.error(fmt::format("node {} gives {}, which is more than {} values a step",
                                    graph.nodes[id].quotedName(), describe(own.gives),
                                    snn::kLargestFrame));
    return own;
  }

  void checkTotal(llvm::ArrayRef<NodeId> nodes, const char *subject, int64_t most) const {
    int64_t total = 0;
    for (const NodeId id : nodes)
      total += boundedCount(shapes[id].gives);
    if (total > most)
      throw graph.error(fmt::format("{} give more than {} values a step", subject, most));
  }

  const Graph &graph;
  const Wiring &wiring;
  llvm::ArrayRef<Conventions> conventions;

  // These are all indexed by NodeId.
  std::vector<NodeShapes> shapes;
  std::vector<std::vector<NodeId>> sources;
  std::vector<bool> followsWindow; // A window precedes it, with no dense layer in between.
  std::vector<bool> feedsVector;
  std::vector<bool> feedsImage;
  std::vector<bool> feedsConv1d;
};

} // namespace

std::vector<NodeShapes> inferShapes(const Graph &graph, const Wiring &wiring,
                                    llvm::ArrayRef<Conventions> conventions) {
  return ShapeInference(graph, wiring, conventions).run();
}

} // namespace snncc::nir
