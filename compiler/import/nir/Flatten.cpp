#include "compiler/import/nir/Flatten.h"

#include "compiler/import/Limits.h"
#include "compiler/import/nir/Topology.h"

namespace snncc::nir {
namespace {

NodeId findOnlyPort(const Graph &graph, NodeType type) {
  const std::vector<NodeId> ports = graph.childrenOf(std::nullopt, type);
  if (ports.size() != 1)
    throw graph.error(io::concat("a model needs one ", type == NodeType::Input ? "Input" : "Output",
                                 " node, but this has ", graph.list(ports)));
  return ports.front();
}

void checkPortEdges(const Graph &graph, const Wiring &wiring) {
  for (const Edge &edge : wiring.edges)
    if (edge.to == wiring.input || edge.from == wiring.output)
      throw graph.error(io::concat("the edge ", graph.nodes[edge.from].quotedName(), " -> ",
                                   graph.nodes[edge.to].quotedName(),
                                   edge.to == wiring.input ? " leads into the model's Input"
                                                           : " leaves the model's Output"));
}

/// Applies subgraph_input=neuron.
void feedNeuronOf(NodeId nested, const Graph &graph, std::vector<Edge> &edges) {
  const std::vector<NodeId> neurons = graph.childrenOf(nested, std::mem_fn(&Node::isNeuron));
  if (neurons.size() != 1)
    throw graph.error(io::concat("subgraph_input=neuron needs ", graph.nodes[nested].quotedName(),
                                 " to hold one neuron, but it holds ", graph.list(neurons)),
                      io::concat("to follow its edges, pass --set ", graph.nodes[nested].name,
                                 ":subgraph_input=as_written"));
  for (const NodeId input : graph.childrenOf(nested, NodeType::Input)) {
    llvm::erase_if(edges, [&](const Edge &edge) { return edge.from == input; });
    edges.push_back({input, neurons.front()});
  }
}

void measure(const Graph &graph, Wiring &wiring) {
  const size_t count = graph.nodes.size();
  wiring.fromInput = distancesFrom(wiring.input, Direction::Forward, wiring.edges, count);
  wiring.toOutput = distancesFrom(wiring.output, Direction::Backward, wiring.edges, count);
}

/// Leaves out what the output does not depend on, and refuses the rest if it has no input.
void prune(const Graph &graph, Wiring &wiring) {
  std::vector<NodeId> starved;
  for (const auto [id, node] : llvm::enumerate(graph.nodes)) {
    if (wiring.toOutput[id] != kUnreachable && wiring.fromInput[id] == kUnreachable)
      starved.push_back(id);
    if (wiring.toOutput[id] == kUnreachable && !node.isPort() && node.type != NodeType::Graph)
      wiring.unused.push_back(id);
  }
  if (!starved.empty())
    throw graph.error(io::concat("no path leads from the Input ",
                                 graph.nodes[wiring.input].quotedName(), " to ",
                                 graph.list(starved)),
                      "every node that the output depends on needs an input");
  llvm::erase_if(wiring.edges,
                 [&](const Edge &edge) { return wiring.toOutput[edge.to] == kUnreachable; });
}

void refuseLoopsWithoutNeuron(const Graph &graph, std::vector<Edge> edges) {
  llvm::erase_if(edges, [&](const Edge &edge) { return graph.nodes[edge.from].isNeuron(); });
  const std::vector<std::vector<NodeId>> loops = findLoops(edges, graph.nodes.size());
  if (!loops.empty())
    throw graph.error("the loop through " + graph.list(loops.front()) + " has no neuron",
                      "only a neuron's output can wait for the next step");
}

/// A nested graph's port only adds and passes on, so its sources can feed its targets directly.
void bypass(NodeId port, const Graph &graph, std::vector<Edge> &edges) {
  std::vector<NodeId> sources;
  std::vector<NodeId> targets;
  for (const Edge &edge : edges)
    if (edge.to == port)
      sources.push_back(edge.from);
    else if (edge.from == port)
      targets.push_back(edge.to);
  llvm::erase_if(edges, [&](const Edge &edge) { return edge.from == port || edge.to == port; });

  if (edges.size() + sources.size() * targets.size() > kMostEdges)
    throw graph.error(io::concat("the model has more than ", kMostEdges, " edges once flattened"));
  for (const NodeId source : sources)
    for (const NodeId target : targets)
      edges.push_back({source, target});
}

} // namespace

Wiring flatten(const Graph &graph, llvm::ArrayRef<Conventions> conventions) {
  Wiring wiring{.input = findOnlyPort(graph, NodeType::Input),
                .output = findOnlyPort(graph, NodeType::Output),
                .edges = graph.edges};
  checkPortEdges(graph, wiring);
  for (const auto [id, node] : llvm::enumerate(graph.nodes))
    if (node.type == NodeType::Graph && conventions[id].subgraphInput == SubgraphInput::Neuron)
      feedNeuronOf(id, graph, wiring.edges);

  measure(graph, wiring);
  prune(graph, wiring);
  refuseLoopsWithoutNeuron(graph, wiring.edges);
  for (const auto [id, node] : llvm::enumerate(graph.nodes))
    if (node.isPort() && node.parent)
      bypass(id, graph, wiring.edges);

  // Without the ports, a nested graph is as far from everything as its flat twin.
  measure(graph, wiring);
  for (NodeId id = 0; id < graph.nodes.size(); ++id)
    if (wiring.fromInput[id] != kUnreachable)
      wiring.nodes.push_back(id);
  std::ranges::stable_sort(wiring.nodes, {}, [&](NodeId id) { return wiring.fromInput[id]; });
  return wiring;
}

} // namespace snncc::nir
