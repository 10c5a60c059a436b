#include "compiler/import/nir/Build.h"

#include "compiler/import/Messages.h"
#include "compiler/import/nir/Discretise.h"
#include "compiler/import/nir/Lag.h"
#include "compiler/import/nir/Order.h"
#include "compiler/import/nir/Shapes.h"

#include "llvm/Support/Path.h"

using namespace mlir;

namespace snncc::nir {
namespace {

class ModelBuilder {
public:
  ModelBuilder(const Graph &graph, const Wiring &wiring, ArrayRef<Conventions> conventions,
               ArrayRef<io::Shape> shapes, MLIRContext &context)
      : graph(graph), wiring(wiring), conventions(conventions), shapes(shapes), context(context),
        outside(&context), inside(&context), frames(graph.nodes.size()),
        previousFrames(graph.nodes.size()) {}

  OwningOpRef<ModuleOp> build(snn::ValueKind inputKind) && {
    OwningOpRef<ModuleOp> module = ModuleOp::create(fileLocation(context, graph.path));
    outside.setInsertionPointToEnd(module->getBody());
    openModel(inputKind);
    for (const Edge &edge : wiring.edges)
      if (edge.lags && !previousFrames[edge.from])
        previousFrames[edge.from] = makeStandIn(edge.from);
    for (const OrderedNode &node : orderNodes(graph, wiring, shapes, conventions))
      if (node.id != wiring.input)
        frames[node.id] = buildNode(node.id, addInputs(node));
    closeModel();
    return module;
  }

private:
  Location locationOf(NodeId id) {
    return NameLoc::get(inside.getStringAttr(graph.nodes[id].name),
                        fileLocation(context, graph.path));
  }

  snn::FrameType frameType(NodeId id, snn::ValueKind kind) {
    return snn::FrameType::get(&context, shapes[id], kind);
  }

  /// The input's type stands in for the output's until `closeModel` knows that.
  void openModel(snn::ValueKind inputKind) {
    const Location location = locationOf(wiring.input);
    const auto input = snn::SeqType::of(frameType(wiring.input, inputKind));
    model = outside.create<snn::ModelOp>(location, llvm::sys::path::stem(graph.path), input, input);
    outside.setInsertionPointToEnd(model.getBody());
    scan = outside.create<snn::ScanOp>(location, TypeRange{input}, ValueRange{model.getInput()});
    outside.create<snn::ReturnOp>(locationOf(wiring.output), scan.getResult(0));
    outside.setInsertionPoint(scan);

    inside.setInsertionPointToEnd(scan.getBody());
    inside.setInsertionPoint(
        inside.create<snn::YieldOp>(locationOf(wiring.output), ValueRange(), ValueRange()));
    frames[wiring.input] = scan.getInputFrames().front();
  }

  void closeModel() {
    const auto output = snn::SeqType::of(snn::frameTypeOf(frames[wiring.output]));
    scan.getYield().getOutputsMutable().append(frames[wiring.output]);
    scan.getResult(0).setType(output);
    model.setOutputType(output);
  }

  /// A loop reads a neuron's previous frame before there is a neuron whose frame could be carried.
  Value makeStandIn(NodeId neuron) {
    const snn::FrameType type = frameType(neuron, snn::outputKindOf(firingOf(neuron)));
    return inside.create<UnrealizedConversionCastOp>(locationOf(neuron), type, ValueRange())
        .getResult(0);
  }

  Value addInputs(const OrderedNode &node) {
    const auto terms = llvm::map_to_vector(node.inputs, [&](const Edge &edge) {
      return edge.lags ? previousFrames[edge.from] : frames[edge.from];
    });
    if (terms.size() == 1)
      return terms.front();
    return inside.create<snn::AddOp>(locationOf(node.id), ValueRange(terms));
  }

  Value buildNode(NodeId id, Value input) {
    switch (graph.nodes[id].type) {
    case NodeType::Output:
      return input;
    case NodeType::Linear:
    case NodeType::Affine:
      return buildLinear(id, input);
    case NodeType::I:
      return buildNeuron<snn::IOp>(id, input);
    case NodeType::LI:
      return buildNeuron<snn::LIOp>(id, input);
    case NodeType::IF:
      return buildNeuron<snn::IFOp>(id, input);
    case NodeType::LIF:
      return buildNeuron<snn::LIFOp>(id, input);
    case NodeType::CubaLI:
      return buildNeuron<snn::CubaLIOp>(id, input);
    case NodeType::CubaLIF:
      return buildNeuron<snn::CubaLIFOp>(id, input);
    case NodeType::Input:
    case NodeType::Graph:
      break;
    }
    llvm_unreachable("no edge of a wiring leads to such a node");
  }

  Value buildParameter(NodeId id, StringRef role, ArrayRef<int64_t> shape, ArrayRef<float> values) {
    const auto type = RankedTensorType::get(shape, outside.getF32Type());
    return outside.create<snn::ParamOp>(locationOf(id), io::concat(graph.nodes[id].name, ".", role),
                                        DenseElementsAttr::get(type, values));
  }

  Value buildLinear(NodeId id, Value input) {
    const Node &node = graph.nodes[id];
    const Synapses synapses = discretiseLinear(graph, node, conventions[id]);
    const snn::FrameType output = frameType(id, snn::ValueKind::Real);
    const Value weights = buildParameter(
        id, "weight", {snn::frameTypeOf(input).getSize(), output.getSize()}, synapses.weights);
    const Value bias =
        synapses.bias.empty() ? Value() : buildParameter(id, "bias", shapes[id], synapses.bias);
    return inside.create<snn::LinearOp>(locationOf(id), output, inside.getStringAttr(node.name),
                                        input, weights, bias);
  }

  snn::Coefficients buildCoefficients(NodeId id) {
    snn::Coefficients coefficients;
    for (const auto &[term, values] : discretiseNeuron(graph, graph.nodes[id], conventions[id])) {
      // What training can change is a parameter, so that new weights fit the same code.
      const bool isLiteral = term == snn::Coefficient::VMin ||
                             (term == snn::Coefficient::Threshold && areAll(values, 1));
      if (isLiteral)
        coefficients[term] = inside.getF32FloatAttr(values.front());
      else
        coefficients[term] = buildParameter(id, stringifyCoefficient(term), shapes[id], values);
    }
    return coefficients;
  }

  /// A neuron whose frame is carried anyway takes its output delay from that.
  snn::FiringAttr firingOf(NodeId id) {
    if (!graph.nodes[id].isSpiking())
      return nullptr;
    const Conventions &own = conventions[id];
    return snn::FiringAttr::get(&context, own.fire, own.reset, own.resetTiming,
                                own.outputDelay && !previousFrames[id]);
  }

  template <typename NeuronOp> Value buildNeuron(NodeId id, Value input) {
    const Node &node = graph.nodes[id];
    const Value output = inside.create<NeuronOp>(locationOf(id), node.name, input,
                                                 buildCoefficients(id), firingOf(id));
    if (!previousFrames[id])
      return output;
    Value standIn = std::exchange(previousFrames[id], scan.carry(output));
    standIn.replaceAllUsesWith(previousFrames[id]);
    standIn.getDefiningOp()->erase();
    return node.isSpiking() && conventions[id].outputDelay ? previousFrames[id] : output;
  }

  const Graph &graph;
  const Wiring &wiring;
  ArrayRef<Conventions> conventions;
  ArrayRef<io::Shape> shapes;
  MLIRContext &context;

  OpBuilder outside; // Before the scan.
  OpBuilder inside;
  snn::ModelOp model;
  snn::ScanOp scan;
  std::vector<Value> frames;         // What each node's edges read, unless they lag.
  std::vector<Value> previousFrames; // Null for a node without a lagging edge.
};

} // namespace

OwningOpRef<ModuleOp> buildModel(const Graph &graph, Wiring wiring,
                                 ArrayRef<Conventions> conventions, snn::ValueKind inputKind,
                                 MLIRContext &context) {
  const std::vector<io::Shape> shapes = inferShapes(graph, wiring, conventions);
  markLaggingEdges(graph, wiring);
  return ModelBuilder(graph, wiring, conventions, shapes, context).build(inputKind);
}

} // namespace snncc::nir
