#include "compiler/import/nir/Edges.h"

#include "compiler/import/Messages.h"

#include <set>

namespace snncc::nir {
namespace {

class Resolver {
public:
  explicit Resolver(const Graph &graph) : graph(graph) {
    for (const auto [id, node] : llvm::enumerate(graph.nodes))
      members[{node.parent, node.ownName()}] = id;
  }

  Edge resolve(const NamedEdge &edge) const {
    return {resolveEnd(edge, edge.from, NodeType::Output),
            resolveEnd(edge, edge.to, NodeType::Input)};
  }

  std::string describe(const NamedEdge &edge) const {
    return fmt::format("the edge {} -> {}{}", quote(edge.from), quote(edge.to),
                       edge.parent ? " in " + graph.nodes[*edge.parent].quotedName() : "");
  }

private:
  /// Names may hold dots themselves, so any dot may or may not be the one after a nested graph.
  std::vector<NodeId> find(std::optional<NodeId> parent, llvm::StringRef name) const {
    std::vector<NodeId> found;
    std::vector<Key> candidates = {{parent, name}};
    while (!candidates.empty()) {
      const auto [scope, rest] = candidates.back();
      candidates.pop_back();
      if (const auto exact = members.find({scope, rest}); exact != members.end()) {
        found.push_back(exact->second);
        continue;
      }
      for (size_t dot = rest.find('.'); dot != llvm::StringRef::npos; dot = rest.find('.', dot + 1))
        if (const auto outer = members.find({scope, rest.take_front(dot)}); outer != members.end())
          candidates.emplace_back(outer->second, rest.drop_front(dot + 1));
    }
    return found;
  }

  NodeId resolveEnd(const NamedEdge &edge, const std::string &name, NodeType portType) const {
    const std::vector<NodeId> found = find(edge.parent, name);
    if (found.empty())
      throw graph.error(
          fmt::format("{} names {}, but there is no such node", describe(edge), quote(name)),
          suggestName(name, namesIn(edge.parent)));
    if (found.size() > 1)
      throw graph.error(fmt::format("{} is ambiguous: {} fits {}", describe(edge), quote(name),
                                    graph.list(found)));
    if (graph.nodes[found.front()].type != NodeType::Graph)
      return found.front();

    const std::vector<NodeId> ports = graph.childrenOf(found.front(), portType);
    if (ports.size() != 1)
      throw graph.error(
          fmt::format("{} needs {} to have one {}, but it has {}", describe(edge), quote(name),
                      portType == NodeType::Input ? "Input" : "Output", graph.list(ports)),
          fmt::format("an edge can name a node inside it, as in {}", quote(name + ".NODE")));
    return ports.front();
  }

  /// Lists the names of a graph's nodes, and of the ports of the graphs in it.
  std::vector<std::string> namesIn(std::optional<NodeId> parent) const {
    std::vector<std::string> names;
    for (const Node &node : graph.nodes)
      if (node.parent == parent)
        names.emplace_back(node.ownName());
      else if (node.isPort() && node.parent && graph.nodes[*node.parent].parent == parent)
        names.push_back(fmt::format("{}.{}", graph.nodes[*node.parent].ownName(), node.ownName()));
    return names;
  }

  using Key = std::pair<std::optional<NodeId>, llvm::StringRef>;

  const Graph &graph;
  std::map<Key, NodeId> members;
};

} // namespace

std::vector<Edge> resolveEdges(const Graph &graph, llvm::ArrayRef<NamedEdge> edges,
                               Faults &faults) {
  // Finding the closest name takes a look at every node.
  constexpr int kMostBadEdges = 100;
  const Resolver resolver(graph);
  std::set<Edge> resolved;
  int badEdges = 0;
  for (const NamedEdge &edge : edges) {
    const bool isSound = faults.attempt(edge.from + " -> " + edge.to, [&] {
      if (!resolved.insert(resolver.resolve(edge)).second)
        throw graph.error(resolver.describe(edge) + " is there twice, which NIR forbids");
    });
    if (!isSound && ++badEdges == kMostBadEdges)
      break;
  }
  return {resolved.begin(), resolved.end()};
}

} // namespace snncc::nir
