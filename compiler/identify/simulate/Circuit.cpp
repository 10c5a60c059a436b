#include "compiler/identify/simulate/Circuit.h"

#include "compiler/import/nir/graph/Topology.h"

#include "llvm/ADT/StringMap.h"

using namespace mlir;

namespace snncc::identify {

std::unique_ptr<Circuit> Circuit::tryToBuild(const Space &space,
                                             ArrayRef<nir::Conventions> structure,
                                             snn::ValueKind inputKind, MLIRContext &context) {
  try {
    return std::make_unique<Circuit>(space, structure, inputKind, context);
  } catch (const Error &) {
    return nullptr;
  }
}

Circuit::Circuit(const Space &space, ArrayRef<nir::Conventions> structure, snn::ValueKind inputKind,
                 MLIRContext &context) {
  const nir::Graph &graph = space.graph;
  shapes = nir::inferShapes(graph, nir::flatten(graph, structure), structure);
  module = space.build(structure, inputKind, context);
  if (failed(parameters.evaluate(model())))
    throw graph.error("the model's parameters cannot be evaluated");
  addParts(graph, model().getOnlyScan());
  formStages();
}

void Circuit::addParts(const nir::Graph &graph, snn::ScanOp scan) {
  llvm::StringMap<nir::NodeId> nodeNamed;
  for (const auto [id, node] : llvm::enumerate(graph.nodes))
    nodeNamed[node.name] = id;

  DenseMap<Value, size_t> made; // The part that computes a frame.
  DenseMap<Value, Part::Source> read;
  const Value input = scan.getInputFrames().front();
  parts.push_back(
      {.kind = Part::Kind::Input, .size = static_cast<size_t>(snn::frameTypeOf(input).getSize())});
  read[input] = {0};
  // An `snn.state` runs as a twin of its neurons, which it replaces unless their spikes are read.
  const auto ops = llvm::make_filter_range(scan.getBody()->without_terminator(), [](Operation &op) {
    return !llvm::all_of(op.getUsers(), llvm::IsaPred<snn::StateOp>);
  });
  for (Operation &op : ops) {
    made[op.getResult(0)] = parts.size();
    Part &part = parts.emplace_back(partFor(&op));
    if (part.isTunable())
      part.node = nodeNamed.at(op.getLoc()->findInstanceOf<NameLoc>().getName());
    // The delay of a neuron's output is a part of its own, which a lagging edge does not pass.
    if (isa<snn::NeuronOpInterface>(op) && graph.nodes[part.node].isSpiking())
      parts.push_back(
          {Part::Kind::OutputDelay, part.size, {{parts.size() - 1}}, {}, part.node, {}});
    read[op.getResult(0)] = {parts.size() - 1};
  }

  for (const auto [argument, frame] :
       llvm::zip_equal(scan.getCarriedFrames(), scan.getYield().getCarried()))
    read[argument] = {made.at(frame), /*lags=*/true};
  for (Operation &op : ops) {
    Operation *reader = isa<snn::StateOp>(op) ? op.getOperand(0).getDefiningOp() : &op;
    for (const Value operand : reader->getOperands())
      if (isa<snn::FrameType>(operand.getType()))
        parts[made.at(op.getResult(0))].sources.push_back(read.at(operand));
  }
  output = read.at(scan.getYield().getOutputs().front()).part;
}

Part Circuit::partFor(Operation *op) const {
  Part part{.kind = Part::Kind::Fixed,
            .size = static_cast<size_t>(snn::frameTypeOf(op->getResult(0)).getSize()),
            .isProduct = isa<snn::LinearOp, snn::ConvOp>(op)};
  if (auto state = dyn_cast<snn::StateOp>(op))
    part.shown = state.getVariable();
  if (isa<snn::NeuronOpInterface, snn::StateOp>(op))
    part.kind = Part::Kind::Neuron;
  else if (isa<snn::DelayOp>(op))
    part.kind = Part::Kind::Delay;
  else if (auto linear = dyn_cast<snn::LinearOp>(op))
    part.make = prepareProduct(linear, parameters);
  else if (auto conv = dyn_cast<snn::ConvOp>(op))
    part.make = prepareProduct(conv, parameters);
  else
    part.make = [this, op] {
      return reference::makeNode<float>(op, {parameters, parameters, Precision::Exact});
    };
  return part;
}

void Circuit::formStages() {
  std::vector<nir::Edge> toSources;
  for (const auto [index, part] : llvm::enumerate(parts))
    for (const Part::Source &source : part.sources)
      toSources.push_back({index, source.part});

  std::vector<size_t> stageOf(parts.size());
  for (const nir::Component &component : nir::findComponents(toSources, parts.size())) {
    Stage &stage = stages.emplace_back(Stage{.parts = component.nodes});
    for (const size_t index : stage.parts) {
      stageOf[index] = stages.size() - 1;
      if (parts[index].isTunable())
        stage.tunables.push_back(index);
    }
  }

  std::vector<bool> isResult(parts.size());
  isResult[output] = true;
  for (const nir::Edge &edge : toSources)
    isResult[edge.to] = isResult[edge.to] || stageOf[edge.from] != stageOf[edge.to];
  for (size_t index = 0; index < parts.size(); ++index)
    if (isResult[index])
      stages[stageOf[index]].results.push_back(index);
}

} // namespace snncc::identify
