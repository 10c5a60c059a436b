#include "compiler/import/nir/Shapes.h"

#include "compiler/import/Limits.h"

#include <cmath>

namespace snncc::nir {
namespace {

/// Exporters leave axes for batch and time in front, of size 1.
io::Shape dropLeadingOnes(llvm::ArrayRef<int64_t> shape, size_t leastRank = 1) {
  while (shape.size() > leastRank && shape.front() == 1)
    shape = shape.drop_front();
  return shape;
}

std::string describe(const io::Shape &shape) {
  return shape.size() == 1 ? io::toText(shape.front()) : io::toText(shape);
}

/// What a node's own fields say of its frames. An empty shape is left to its neighbours.
struct Signature {
  io::Shape takes;
  io::Shape gives;
};

class ShapeInference {
public:
  ShapeInference(const Graph &graph, const Wiring &wiring, llvm::ArrayRef<Conventions> conventions)
      : graph(graph), wiring(wiring), conventions(conventions), signatures(graph.nodes.size()) {}

  std::vector<io::Shape> run() && {
    for (const NodeId id : wiring.nodes)
      signatures[id] = signatureOf(id);
    if (signatures[wiring.input].gives.empty())
      signatures[wiring.input].gives = widestTakenFromInput();

    // In this order, an edge's source has its shape by the time that the edge is reached.
    std::vector<Edge> edges = wiring.edges;
    std::ranges::stable_sort(edges, {}, [&](Edge edge) { return wiring.fromInput[edge.from]; });
    for (const Edge &edge : edges)
      connect(edge);

    std::vector<io::Shape> shapes(graph.nodes.size());
    for (const NodeId id : wiring.nodes)
      shapes[id] = signatures[id].gives;
    checkSizes(shapes);
    return shapes;
  }

private:
  Signature signatureOf(NodeId id) const {
    const Node &node = graph.nodes[id];
    if (node.isLinear())
      return linearSignature(id);
    io::Shape shape = node.isPort() ? portShape(node) : neuronShape(node);
    // NIR derives an Output's shape from the fields before it, though one value may stand for many.
    if (node.type == NodeType::Output && shape == io::Shape{1})
      shape.clear();
    return {shape, shape};
  }

  io::Shape portShape(const Node &node) const {
    io::Shape shape;
    if (const auto field = node.fields.find("shape"); field != node.fields.end())
      for (const double size : field->second.values) {
        if (size < 1 || size > snn::kLargestFrame || size != std::floor(size))
          throw graph.error(io::concat("the shape of node ", node.quotedName(), " holds ", size),
                            io::concat("sizes are whole numbers from 1 to ", snn::kLargestFrame));
        shape.push_back(static_cast<int64_t>(size));
      }
    return dropLeadingOnes(shape);
  }

  io::Shape neuronShape(const Node &node) const {
    io::Shape shape;
    std::string shapedBy;
    for (const auto &[name, field] : node.fields) {
      if (field.values.size() == 1)
        continue;
      if (!shape.empty() && dropLeadingOnes(field.shape) != shape)
        throw graph.error(io::concat("node ", node.quotedName(), " has '", shapedBy, "' of shape ",
                                     shape, ", but '", name, "' of shape ", field.shape));
      shape = dropLeadingOnes(field.shape);
      shapedBy = name;
    }
    return shape;
  }

  Signature linearSignature(NodeId id) const {
    const Node &node = graph.nodes[id];
    const io::Shape weight = dropLeadingOnes(node.fields.at("weight").shape, /*leastRank=*/2);
    if (weight.size() != 2)
      throw graph.error(io::concat("'weight' of node ", node.quotedName(), " has shape ", weight,
                                   ", but must be a matrix"));
    Signature signature{.takes = {weight[1]}, .gives = {weight[0]}};
    if (conventions[id].weightLayout == WeightLayout::InOut)
      std::swap(signature.takes, signature.gives);

    const auto bias = node.fields.find("bias");
    if (bias != node.fields.end() && bias->second.values.size() != 1 &&
        dropLeadingOnes(bias->second.shape) != signature.gives)
      throw graph.error(io::concat("node ", node.quotedName(), " gives ", describe(signature.gives),
                                   " outputs, but has 'bias' of shape ", bias->second.shape),
                        explainWeight(id));
    return signature;
  }

  io::Shape widestTakenFromInput() const {
    io::Shape widest = {1};
    for (const Edge &edge : wiring.edges)
      if (edge.from == wiring.input &&
          boundedCount(signatures[edge.to].takes) > boundedCount(widest))
        widest = signatures[edge.to].takes;
    return widest;
  }

  void connect(const Edge &edge) {
    const io::Shape &given = signatures[edge.from].gives;
    Signature &target = signatures[edge.to];
    if (target.takes.empty())
      target = {given, given};
    if (target.takes == given)
      return;
    throw graph.error(io::concat("node ", graph.nodes[edge.to].quotedName(), " takes ",
                                 describe(target.takes),
                                 target.takes == io::Shape{1} ? " input" : " inputs", ", but ",
                                 graph.nodes[edge.from].quotedName(), " gives ", describe(given)),
                      explainWeight(graph.nodes[edge.to].isLinear() ? edge.to : edge.from));
  }

  /// Empty unless the node has a weight.
  std::string explainWeight(NodeId id) const {
    const Node &node = graph.nodes[id];
    if (!node.isLinear())
      return {};
    const bool isOutIn = conventions[id].weightLayout == WeightLayout::OutIn;
    return io::concat(node.quotedName(), " has weight ", node.fields.at("weight").shape,
                      ", read as ", isOutIn ? "[out, in]" : "[in, out]",
                      "; see --set weight_layout");
  }

  void checkSizes(llvm::ArrayRef<io::Shape> shapes) const {
    int64_t total = 0;
    for (const NodeId id : wiring.nodes) {
      if (boundedCount(shapes[id]) > snn::kLargestFrame)
        throw graph.error(io::concat("node ", graph.nodes[id].quotedName(), " gives ",
                                     describe(shapes[id]), ", which is more than ",
                                     snn::kLargestFrame, " values a step"));
      total += boundedCount(shapes[id]);
    }
    if (total > kMostValues)
      throw graph.error(io::concat("the nodes give more than ", kMostValues, " values a step"));
  }

  const Graph &graph;
  const Wiring &wiring;
  llvm::ArrayRef<Conventions> conventions;
  std::vector<Signature> signatures;
};

} // namespace

std::vector<io::Shape> inferShapes(const Graph &graph, const Wiring &wiring,
                                   llvm::ArrayRef<Conventions> conventions) {
  return ShapeInference(graph, wiring, conventions).run();
}

} // namespace snncc::nir
