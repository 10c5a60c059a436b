#include "compiler/import/nir/graph/Order.h"

namespace snncc::nir {
namespace {

/// Ranks nodes by colour refinement. Nodes that tie at the end compute the same values from the
/// same values, so their order changes no sum.
class Ranking {
public:
  Ranking(const Wiring &wiring, size_t nodeCount) : wiring(wiring), ranks(nodeCount) {}

  size_t operator[](NodeId id) const { return ranks[id]; }

  /// Orders tied nodes by a key, and then by their neighbours, near and far.
  void refineBy(auto key) {
    splitTies(key);
    while (splitTiesByNeighbours()) {
    }
  }

private:
  /// Returns whether any tie was split.
  bool splitTies(auto key) {
    const auto isBefore = [&](NodeId a, NodeId b) {
      return ranks[a] != ranks[b] ? ranks[a] < ranks[b] : key(a) < key(b);
    };
    std::vector<NodeId> sorted = wiring.nodes;
    llvm::stable_sort(sorted, isBefore);
    // A node's rank is the number of nodes before it, so only a split changes it.
    std::vector<size_t> refined(ranks.size());
    for (size_t i = 1; i < sorted.size(); ++i)
      refined[sorted[i]] = isBefore(sorted[i - 1], sorted[i]) ? i : refined[sorted[i - 1]];
    return std::exchange(ranks, refined) != refined;
  }

  bool splitTiesByNeighbours() {
    struct Neighbour {
      bool isTarget;
      size_t rank;
      bool lags;
      auto operator<=>(const Neighbour &) const = default;
    };
    std::vector<std::vector<Neighbour>> neighbours(ranks.size());
    for (const Edge &edge : wiring.edges) {
      neighbours[edge.to].push_back({false, ranks[edge.from], edge.lags});
      neighbours[edge.from].push_back({true, ranks[edge.to], edge.lags});
    }
    for (std::vector<Neighbour> &list : neighbours)
      llvm::sort(list);
    return splitTies([&](NodeId id) { return std::tie(neighbours[id]); });
  }

  const Wiring &wiring;
  std::vector<size_t> ranks;
};

/// Goes depth first from the outputs, and then from the neurons that only lagging edges read.
std::vector<OrderedNode> sourcesFirst(std::vector<NodeId> roots,
                                      llvm::ArrayRef<std::vector<Edge>> inputs) {
  struct Visit {
    NodeId id;
    size_t nextInput = 0;
  };
  std::vector<OrderedNode> order;
  std::vector<bool> isSeen(inputs.size());
  std::vector<Visit> stack;
  const auto visit = [&](NodeId id) {
    if (!isSeen[id])
      stack.push_back({id});
    isSeen[id] = true;
  };

  for (size_t root = 0; root < roots.size(); ++root)
    for (visit(roots[root]); !stack.empty();) {
      auto &[id, nextInput] = stack.back();
      if (nextInput == inputs[id].size()) {
        order.push_back({id, inputs[id]});
        stack.pop_back();
      } else if (const Edge &edge = inputs[id][nextInput++]; edge.lags) {
        roots.push_back(edge.from);
      } else {
        visit(edge.from);
      }
    }
  return order;
}

} // namespace

std::vector<OrderedNode> orderNodes(const Graph &graph, const Wiring &wiring,
                                    llvm::ArrayRef<NodeShapes> shapes,
                                    llvm::ArrayRef<Conventions> conventions) {
  Ranking ranking(wiring, graph.nodes.size());
  ranking.refineBy([&](NodeId id) {
    return std::tie(wiring.fromInput[id], wiring.toOutput[id], graph.nodes[id].type, shapes[id]);
  });
  ranking.refineBy([&](NodeId id) { return conventions[id]; });
  ranking.refineBy([&](NodeId id) { return std::tie(graph.nodes[id].fields); });
  ranking.refineBy([&](NodeId id) {
    return graph.nodes[id].isPort() ? graph.nodes[id].ownName() : llvm::StringRef();
  });

  std::vector<Edge> edges = wiring.edges;
  std::ranges::stable_sort(edges, {},
                           [&](Edge edge) { return std::pair(ranking[edge.from], edge.lags); });
  std::vector<std::vector<Edge>> inputs(graph.nodes.size());
  for (const Edge &edge : edges)
    inputs[edge.to].push_back(edge);
  std::vector<NodeId> outputs = wiring.outputs;
  std::ranges::sort(outputs, {}, [&](NodeId id) { return ranking[id]; });
  return sourcesFirst(outputs, inputs);
}

} // namespace snncc::nir
