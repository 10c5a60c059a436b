#include "compiler/import/nir/graph/Read.h"

#include "compiler/import/Limits.h"
#include "compiler/import/Messages.h"
#include "compiler/import/hdf5/Hdf5.h"
#include "compiler/import/nir/Edges.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <deque>

namespace snncc::nir {
namespace {

/// This is far more than any type of node has.
constexpr int64_t kMostFields = 256;

/// Entries of a node's group that do not affect what it computes.
constexpr std::string_view kDescriptiveEntries[] = {"type", "metadata", "input_type",
                                                    "output_type"};

/// Fields that state a shape, which may be unknown or have no axes.
constexpr std::string_view kShapeFields[] = {"shape", "input_shape", "input_type"};

std::string readTypeName(const hdf5::Group &node) {
  const hdf5::Dataset type = node.dataset("type");
  if (type.size() != 1)
    throw type.error("expected the name of one type");
  return type.readStrings().front();
}

class Reader {
public:
  explicit Reader(const std::string &path) { graph.path = path; }

  Graph read() && {
    readFile();
    reportUnsupported();
    graph.edges = resolveEdges(graph, edges, faults);
    faults.raise();
    return std::move(graph);
  }

private:
  struct PendingGraph {
    hdf5::Group group;
    std::optional<NodeId> id;
    int64_t depth;
  };

  void readFile() {
    const hdf5::Group file =
        hdf5::Group::openRoot(graph.path, "a NIR file", "write it with nir.write");
    if (!file.contains("node"))
      throw graph.error("this HDF5 file is not a NIR model: it has no group 'node'",
                        "write it with nir.write");
    hdf5::Group root = file.group("node");
    if (nodeTypeNamed(readTypeName(root)) == NodeType::Graph)
      pending.push_back({std::move(root), std::nullopt, 1});
    else
      readBareNode(std::move(root));
    for (; !pending.empty(); pending.pop_front())
      readMembers(pending.front());
  }

  void readBareNode(hdf5::Group group) {
    // Ports without a shape take that of the node.
    graph.nodes.push_back({.name = "input", .type = NodeType::Input});
    graph.nodes.push_back({.name = "output", .type = NodeType::Output});
    readNode(std::move(group), "node", std::nullopt, 1);
    edges = {{std::nullopt, "input", "node"}, {std::nullopt, "node", "output"}};
  }

  void readMembers(const PendingGraph &parent) {
    if (parent.depth > kDeepestNesting)
      throw graph.error(fmt::format("graphs are nested more than {} deep", kDeepestNesting));
    const std::string prefix = parent.id ? graph.nodes[*parent.id].name + "/" : "";
    const hdf5::Group members = parent.group.group("nodes");
    for (const std::string &name : members.names(kMostNodes))
      readNode(members.group(name), prefix + name, parent.id, parent.depth);
    readEdges(parent.group.dataset("edges"), parent.id);
  }

  void readNode(hdf5::Group group, std::string name, std::optional<NodeId> parent, int64_t depth) {
    if (++nodeCount > kMostNodes)
      throw graph.error(fmt::format("the model has more than {} nodes", kMostNodes));
    const std::string typeName = readTypeName(group);
    const std::optional<NodeType> type = nodeTypeNamed(typeName);
    // An unsupported node keeps its place, so that its edges draw no errors of their own.
    Node &node = graph.nodes.emplace_back(
        Node{.name = std::move(name), .type = type.value_or(NodeType::Identity), .parent = parent});
    if (!type)
      unsupported[typeName].push_back(node.name);
    else if (type == NodeType::Graph)
      pending.push_back({std::move(group), graph.nodes.size() - 1, depth + 1});
    else
      faults.attempt(node.name, [&] { readFields(group, node); });
    if (valueCount > kMostValues)
      faults.raise();
  }

  void readFields(const hdf5::Group &group, Node &node) {
    const NodeTraits &traits = node.traits();
    for (const std::string &name : group.names(kMostFields))
      if (llvm::is_contained(traits.requiredFields, name) ||
          llvm::is_contained(traits.optionalFields, name))
        node.fields[name] = readField(group.dataset(name), node, name);
      else if (!llvm::is_contained(kDescriptiveEntries, name))
        node.unknownFields.push_back(name);

    for (const std::string &name : traits.requiredFields)
      if (!node.fields.contains(name))
        throw graph.error(
            fmt::format("node {} has no field '{}'", node.quotedName(), name),
            fmt::format("{} needs {}", traits.name, listNames(traits.requiredFields)));
  }

  Field readField(const hdf5::Dataset &dataset, const Node &node, const std::string &name) {
    valueCount += dataset.size();
    if (valueCount > kMostValues)
      throw graph.error(fmt::format("the model holds more than {} values", kMostValues));
    if (name == "padding" && dataset.size() == 1 && dataset.holdsText())
      return {.text = dataset.readStrings().front()};
    Field field{.shape = dataset.shape(), .values = dataset.readNumbers()};

    const std::string subject = fmt::format("'{}' of node {}", name, node.quotedName());
    if (field.values.empty() && !llvm::is_contained(kShapeFields, name))
      throw graph.error(subject + " is empty");
    for (const auto [index, value] : llvm::enumerate(field.values))
      if (std::isnan(value))
        throw graph.error(
            fmt::format("{} is NaN{}", subject, describePosition(field.shape, index)));
    return field;
  }

  void readEdges(const hdf5::Dataset &dataset, std::optional<NodeId> parent) {
    if (dataset.size() > 0 && dataset.shape() != Shape{dataset.size() / 2, 2})
      throw dataset.error(
          fmt::format("expected pairs of names, not the shape {}", dataset.shape()));
    if (std::ssize(edges) + dataset.size() / 2 > kMostEdges)
      throw graph.error(fmt::format("the model has more than {} edges", kMostEdges));
    const std::vector<std::string> names = dataset.readStrings();
    for (size_t i = 0; i < names.size(); i += 2)
      edges.push_back({parent, names[i], names[i + 1]});
  }

  void reportUnsupported() {
    if (unsupported.empty())
      return;
    std::vector<std::string> byType;
    byType.reserve(unsupported.size());
    for (const auto &[type, names] : unsupported)
      byType.push_back(fmt::format("{} of type {}", listNames(names), quote(type)));
    std::string supported;
    for (const NodeTraits &traits : allNodeTraits())
      appendItem(supported, traits.name);
    faults.addFirst(graph.error("unsupported nodes: " + llvm::join(byType, "; "),
                                "the supported types are " + supported));
  }

  Graph graph;
  Faults faults;
  std::deque<PendingGraph> pending;
  std::vector<NamedEdge> edges;
  std::map<std::string, std::vector<std::string>> unsupported; // These are node names, by type.
  int64_t nodeCount = 0;
  int64_t valueCount = 0;
};

} // namespace

Graph readGraph(const std::string &path) { return Reader(path).read(); }

} // namespace snncc::nir
