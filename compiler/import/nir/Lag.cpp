#include "compiler/import/nir/Lag.h"

#include "compiler/import/nir/graph/Topology.h"

namespace snncc::nir {
namespace {

std::vector<NodeId> findHeads(const Graph &graph, const Wiring &wiring, std::vector<NodeId> loop) {
  llvm::erase_if(loop, [&](NodeId id) { return !graph.nodes[id].canLag(); });
  const auto depth = [&](NodeId id) {
    return std::pair(wiring.fromInput[id], -wiring.toOutput[id]);
  };
  const auto least = depth(std::ranges::min(loop, {}, depth));
  llvm::erase_if(loop, [&](NodeId id) { return depth(id) != least; });
  return loop;
}

/// Cuts every cycle through the heads of each loop.
void cutAtHeads(const Graph &graph, Wiring &wiring, llvm::ArrayRef<std::vector<NodeId>> loops) {
  std::vector<const std::vector<NodeId> *> loopOf(graph.nodes.size());
  std::vector<NodeId> heads;
  for (const std::vector<NodeId> &loop : loops) {
    for (const NodeId id : loop)
      loopOf[id] = &loop;
    llvm::append_range(heads, findHeads(graph, wiring, loop));
  }
  const auto isInLoop = [&](const Edge &edge) {
    return loopOf[edge.from] && loopOf[edge.from] == loopOf[edge.to];
  };
  const auto leavesNeuron = [&](const Edge &edge) { return graph.nodes[edge.from].canLag(); };

  const auto betweenNeurons = llvm::filter_to_vector(
      wiring.edges, [&](const Edge &edge) { return isInLoop(edge) && !leavesNeuron(edge); });
  const std::vector<int64_t> toHead =
      distancesFrom(heads, Direction::Backward, betweenNeurons, graph.nodes.size());
  for (Edge &edge : wiring.edges)
    edge.lags |= isInLoop(edge) && leavesNeuron(edge) && toHead[edge.to] != kUnreachable;
}

} // namespace

void markLaggingEdges(const Graph &graph, Wiring &wiring) {
  while (true) {
    const auto immediate =
        llvm::filter_to_vector(wiring.edges, [](const Edge &edge) { return !edge.lags; });
    const std::vector<std::vector<NodeId>> loops = findLoops(immediate, graph.nodes.size());
    if (loops.empty())
      return;
    cutAtHeads(graph, wiring, loops);
  }
}

} // namespace snncc::nir
