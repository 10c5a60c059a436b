#include "compiler/import/nir/graph/Topology.h"

#include "llvm/ADT/SCCIterator.h"

namespace {

struct Vertex {
  std::vector<Vertex *> successors;
};

} // namespace

// NOLINTBEGIN(readability-identifier-naming): LLVM chooses these names.
template <> struct llvm::GraphTraits<Vertex *> {
  using NodeRef = Vertex *;
  using ChildIteratorType = std::vector<Vertex *>::iterator;
  static Vertex *getEntryNode(Vertex *entry) { return entry; }
  static ChildIteratorType child_begin(Vertex *vertex) { return vertex->successors.begin(); }
  static ChildIteratorType child_end(Vertex *vertex) { return vertex->successors.end(); }
};
// NOLINTEND(readability-identifier-naming)

namespace snncc::nir {

std::vector<int64_t> distancesFrom(llvm::ArrayRef<NodeId> starts, Direction direction,
                                   llvm::ArrayRef<Edge> edges, size_t nodeCount) {
  std::vector<std::vector<NodeId>> neighbours(nodeCount);
  for (const Edge &edge : edges)
    if (direction == Direction::Forward)
      neighbours[edge.from].push_back(edge.to);
    else
      neighbours[edge.to].push_back(edge.from);

  std::vector<int64_t> distances(nodeCount, kUnreachable);
  std::vector<NodeId> reached = starts;
  for (const NodeId start : starts)
    distances[start] = 0;
  for (size_t next = 0; next < reached.size(); ++next)
    for (const NodeId neighbour : neighbours[reached[next]])
      if (distances[neighbour] == kUnreachable) {
        distances[neighbour] = distances[reached[next]] + 1;
        reached.push_back(neighbour);
      }
  return distances;
}

std::vector<Component> findComponents(llvm::ArrayRef<Edge> edges, size_t nodeCount) {
  std::vector<Vertex> vertices(nodeCount);
  Vertex entry;
  for (const Edge &edge : edges) {
    vertices[edge.from].successors.push_back(&vertices[edge.to]);
    entry.successors.push_back(&vertices[edge.from]);
  }

  std::vector<Component> components;
  for (auto found = llvm::scc_begin(&entry); (*found).front() != &entry; ++found) {
    Component &component = components.emplace_back(Component{.hasCycle = found.hasCycle()});
    for (const Vertex *vertex : *found)
      component.nodes.push_back(vertex - vertices.data());
    llvm::sort(component.nodes);
  }
  return components;
}

std::vector<std::vector<NodeId>> findLoops(llvm::ArrayRef<Edge> edges, size_t nodeCount) {
  std::vector<std::vector<NodeId>> loops;
  for (Component &component : findComponents(edges, nodeCount))
    if (component.hasCycle)
      loops.push_back(std::move(component.nodes));
  return loops;
}

} // namespace snncc::nir
