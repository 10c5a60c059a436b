#include "compiler/import/nir/graph/Flatten.h"

#include "compiler/import/Faults.h"
#include "compiler/import/Limits.h"
#include "compiler/import/nir/graph/Topology.h"

namespace snncc::nir {
namespace {

std::vector<NodeId> findPorts(const Graph &graph, NodeType type) {
  std::vector<NodeId> ports = graph.childrenOf(std::nullopt, type);
  if (ports.empty())
    throw graph.error(fmt::format("a model needs an {} node, but this has none",
                                  type == NodeType::Input ? "Input" : "Output"));
  std::ranges::sort(ports, {}, [&](NodeId id) { return llvm::StringRef(graph.nodes[id].name); });
  return ports;
}

void checkPortEdges(const Graph &graph, Faults &faults) {
  for (const Edge &edge : graph.edges) {
    const Node &from = graph.nodes[edge.from];
    const Node &to = graph.nodes[edge.to];
    const bool entersInput = to.type == NodeType::Input && !to.parent;
    if (entersInput || (from.type == NodeType::Output && !from.parent))
      faults.add(from.name + " -> " + to.name,
                 graph.error(fmt::format("the edge {} -> {}{}", from.quotedName(), to.quotedName(),
                                         entersInput ? " leads into an Input of the model"
                                                     : " leaves an Output of the model")));
  }
}

/// Applies subgraph_input=neuron.
void feedNeuronOf(NodeId nested, const Graph &graph, std::vector<Edge> &edges) {
  const std::vector<NodeId> neurons = graph.childrenOf(nested, std::mem_fn(&Node::isNeuron));
  if (neurons.size() != 1)
    throw graph.error(
        fmt::format("subgraph_input=neuron needs {} to hold one neuron, but it holds {}",
                    graph.nodes[nested].quotedName(), graph.list(neurons)),
        fmt::format("to follow its edges, pass --set {}:subgraph_input=as_written",
                    graph.nodes[nested].name));
  for (const NodeId input : graph.childrenOf(nested, NodeType::Input)) {
    llvm::erase_if(edges, [&](const Edge &edge) { return edge.from == input; });
    edges.push_back({input, neurons.front()});
  }
}

void measure(const Graph &graph, Wiring &wiring) {
  const size_t count = graph.nodes.size();
  wiring.fromInput = distancesFrom(wiring.inputs, Direction::Forward, wiring.edges, count);
  wiring.toOutput = distancesFrom(wiring.outputs, Direction::Backward, wiring.edges, count);
}

/// Leaves out what no output depends on, and refuses the rest if it has no input.
void prune(const Graph &graph, Wiring &wiring, Faults &faults) {
  std::vector<NodeId> starved;
  for (const auto [id, node] : llvm::enumerate(graph.nodes)) {
    if (wiring.toOutput[id] != kUnreachable && wiring.fromInput[id] == kUnreachable)
      starved.push_back(id);
    if (wiring.toOutput[id] == kUnreachable && !node.isPort() && node.type != NodeType::Graph)
      wiring.unused.push_back(id);
  }
  if (!starved.empty())
    faults.addFirst(graph.error("no path leads from an Input to " + graph.list(starved),
                                "every node that an output depends on needs an input"));
  llvm::erase_if(wiring.edges,
                 [&](const Edge &edge) { return wiring.toOutput[edge.to] == kUnreachable; });
}

void checkLoops(const Graph &graph, std::vector<Edge> edges, Faults &faults) {
  llvm::erase_if(edges, [&](const Edge &edge) { return graph.nodes[edge.from].canLag(); });
  for (const std::vector<NodeId> &loop : findLoops(edges, graph.nodes.size()))
    faults.add(
        graph.nodes[loop.front()].name,
        graph.error("the loop through " + graph.list(loop) + " has no neuron",
                    "only the output of a neuron or a Threshold can wait for the next step"));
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
    throw graph.error(fmt::format("the model has more than {} edges once flattened", kMostEdges));
  for (const NodeId source : sources)
    for (const NodeId target : targets)
      edges.push_back({source, target});
}

} // namespace

Wiring flatten(const Graph &graph, llvm::ArrayRef<Conventions> conventions) {
  Wiring wiring{.inputs = findPorts(graph, NodeType::Input),
                .outputs = findPorts(graph, NodeType::Output),
                .edges = graph.edges};
  Faults faults;
  checkPortEdges(graph, faults);
  for (NodeId id = 0; id < graph.nodes.size(); ++id)
    if (graph.nodes[id].type == NodeType::Graph &&
        conventions[id].subgraphInput == SubgraphInput::Neuron)
      faults.attempt(graph.nodes[id].name, [&] { feedNeuronOf(id, graph, wiring.edges); });

  measure(graph, wiring);
  prune(graph, wiring, faults);
  checkLoops(graph, wiring.edges, faults);
  faults.raise();
  for (const auto [id, node] : llvm::enumerate(graph.nodes))
    if (node.isPort() && node.parent)
      bypass(id, graph, wiring.edges);

  // Distances are measured again without the ports, so that nesting does not affect them.
  measure(graph, wiring);
  for (NodeId id = 0; id < graph.nodes.size(); ++id)
    if (wiring.fromInput[id] != kUnreachable)
      wiring.nodes.push_back(id);
  std::ranges::stable_sort(wiring.nodes, {}, [&](NodeId id) { return wiring.fromInput[id]; });
  return wiring;
}

} // namespace snncc::nir
