#include "compiler/import/nir/Build.h"

#include "compiler/import/Faults.h"
#include "compiler/import/Messages.h"
#include "compiler/import/nir/Lag.h"
#include "compiler/import/nir/Layer.h"
#include "compiler/import/nir/graph/Order.h"
#include "dialect/Probes.h"

#include "llvm/Support/Path.h"

using namespace mlir;

namespace snncc::nir {
namespace {

/// A larger divisor is divided out, before a chain of pools makes its sums overflow.
constexpr double kLargestCarriedDivisor = 1 << 24;

class ModelBuilder {
public:
  ModelBuilder(const Graph &graph, const Wiring &wiring, ArrayRef<Conventions> conventions,
               ArrayRef<NodeShapes> shapes, MLIRContext &context)
      : graph(graph), wiring(wiring), conventions(conventions), shapes(shapes), context(context),
        file(fileLocation(context, graph.path)), builders{OpBuilder(&context), OpBuilder(&context)},
        signals(graph.nodes.size()), quotients(graph.nodes.size()),
        previousFrames(graph.nodes.size()) {}

  OwningOpRef<ModuleOp> build(snn::ValueKind inputKind) && {
    OwningOpRef<ModuleOp> module = ModuleOp::create(file);
    builders.outside.setInsertionPointToEnd(module->getBody());
    openModel(inputKind);
    // A loop reads a node's previous frame before there is a frame that could be carried.
    for (const Edge &edge : wiring.edges)
      if (edge.lags && !previousFrames[edge.from])
        previousFrames[edge.from] = layerOf(edge.from).makeStandIn();

    Faults faults;
    for (const OrderedNode &node : orderNodes(graph, wiring, shapes, conventions))
      if (!faults.attempt(graph.nodes[node.id].name, [&] { buildNode(node); }))
        signals[node.id] = {layerOf(node.id).makeStandIn()};
    faults.raise();
    for (NodeId id = 0; id < graph.nodes.size(); ++id)
      if (graph.nodes[id].type == NodeType::Graph)
        nameOutputOf(id);
    closeModel();
    return module;
  }

private:
  /// A neuron whose frame is carried anyway takes its output delay from that.
  Layer layerOf(NodeId id) {
    Conventions own = conventions[id];
    own.outputDelay = own.outputDelay && !previousFrames[id];
    return {graph, id, own, shapes[id], builders};
  }

  /// Several inputs or outputs are flattened into one frame.
  snn::FrameType jointType(ArrayRef<NodeId> ports, snn::ValueKind kind) {
    if (ports.size() == 1)
      return snn::FrameType::get(&context, shapes[ports.front()].gives, kind);
    int64_t size = 0;
    for (const NodeId id : ports)
      size += elementCount(shapes[id].gives);
    return snn::FrameType::get(&context, size, kind);
  }

  DictionaryAttr partsOf(ArrayRef<NodeId> ports) {
    NamedAttrList parts;
    for (const NodeId id : ports)
      parts.append(graph.nodes[id].name, TypeAttr::get(signals[id].frame.getType()));
    return parts.getDictionary(&context);
  }

  /// The input's type stands in for the output's until `closeModel` knows that.
  void openModel(snn::ValueKind inputKind) {
    auto &[outside, inside] = builders;
    const auto input = snn::SeqType::of(jointType(wiring.inputs, inputKind));
    model = outside.create<snn::ModelOp>(file, llvm::sys::path::stem(graph.path), input, input);
    outside.setInsertionPointToEnd(model.getBody());
    scan = outside.create<snn::ScanOp>(file, TypeRange{input}, ValueRange{model.getInput()});
    outside.create<snn::ReturnOp>(file, scan.getResult(0));
    outside.setInsertionPoint(scan);

    inside.setInsertionPointToEnd(scan.getBody());
    inside.setInsertionPoint(inside.create<snn::YieldOp>(file, ValueRange(), ValueRange()));
    if (wiring.inputs.size() == 1)
      signals[wiring.inputs.front()] = {scan.getInputFrames().front()};
    else
      sliceInputs(inputKind);
  }

  void sliceInputs(snn::ValueKind kind) {
    int64_t first = 0;
    for (const NodeId id : wiring.inputs) {
      const auto type = snn::FrameType::get(&context, shapes[id].gives, kind);
      signals[id] = {builders.inside.create<snn::SliceOp>(layerOf(id).getLocation(), type,
                                                          scan.getInputFrames().front(), first)};
      first += type.getSize();
    }
    model.setInputsAttr(partsOf(wiring.inputs));
  }

  Value concatOutputs() {
    SmallVector<Value> parts;
    snn::ValueKind widest = snn::ValueKind::Spikes;
    for (const NodeId id : wiring.outputs) {
      parts.push_back(signals[id].frame);
      widest = std::max(widest, snn::frameTypeOf(parts.back()).getKind());
    }
    model.setOutputsAttr(partsOf(wiring.outputs));
    return builders.inside.create<snn::ConcatOp>(file, jointType(wiring.outputs, widest), parts);
  }

  void closeModel() {
    const Value frame =
        wiring.outputs.size() == 1 ? signals[wiring.outputs.front()].frame : concatOutputs();
    const auto output = snn::SeqType::of(snn::frameTypeOf(frame));
    scan.getYield().getOutputsMutable().append(frame);
    scan.getResult(0).setType(output);
    model.setOutputType(output);
  }

  void buildNode(const OrderedNode &node) {
    if (graph.nodes[node.id].type == NodeType::Input)
      return;
    Layer layer = layerOf(node.id);
    signals[node.id] = layer.build(addInputs(layer, node.inputs));
    label(node.id, layer.getLocation());
    if (previousFrames[node.id])
      carry(node.id);
  }

  /// Tells `--probe` what the node gives, where the op that makes it has no name to do so.
  void label(NodeId id, Location own) {
    const Node &node = graph.nodes[id];
    Operation *op = signals[id].frame.getDefiningOp();
    const bool isLate = previousFrames[id] && node.isSpiking() && conventions[id].outputDelay;
    const bool isNameless = op && op->getLoc() == own && !op->hasAttr("name");
    if (isLate || (isNameless && node.type != NodeType::Output))
      op->setAttr(snn::kLabelName,
                  snn::LabelAttr::get(&context, StringAttr::get(&context, node.name),
                                      static_cast<int64_t>(signals[id].divisor), isLate));
  }

  /// A nested graph's name stands for its output, if that is what a single node gives.
  void nameOutputOf(NodeId nested) {
    std::vector<NodeId> sources = graph.childrenOf(nested, NodeType::Output);
    // The bound ends the search in a loop of ports, which nothing may depend on.
    for (size_t hops = 0; sources.size() == 1 && graph.nodes[sources.front()].isPort(); ++hops) {
      const NodeId port = sources.front();
      sources.clear();
      for (const Edge &edge : graph.edges)
        if (edge.to == port && hops < graph.nodes.size())
          sources.push_back(edge.from);
    }
    if (sources.size() != 1 || !signals[sources.front()].frame)
      return;
    const Value frame = signals[sources.front()].frame;
    const Value carried = scan.getCarrySource(frame);
    Operation *op = (carried ? carried : frame).getDefiningOp();
    if (!op)
      return;
    SmallVector<Attribute> names;
    if (const auto earlier = op->getAttrOfType<ArrayAttr>(snn::kAliasesName))
      llvm::append_range(names, earlier);
    names.push_back(StringAttr::get(&context, graph.nodes[nested].name));
    op->setAttr(snn::kAliasesName, ArrayAttr::get(&context, names));
  }

  void carry(NodeId id) {
    Value standIn = std::exchange(previousFrames[id], scan.carry(signals[id].frame));
    standIn.replaceAllUsesWith(previousFrames[id]);
    standIn.getDefiningOp()->erase();
    if (graph.nodes[id].isSpiking() && conventions[id].outputDelay)
      signals[id] = {previousFrames[id]};
  }

  /// The sum keeps a divisor that all of its terms share, if the layer can take one.
  Signal addInputs(Layer &layer, ArrayRef<Edge> edges) {
    const auto signalOf = [&](const Edge &edge) {
      return edge.lags ? Signal{previousFrames[edge.from]} : signals[edge.from];
    };
    const double shared = signalOf(edges.front()).divisor;
    const bool keepsDivisor =
        layer.takesDivisor() && shared <= kLargestCarriedDivisor &&
        llvm::all_of(edges, [&](const Edge &edge) { return signalOf(edge).divisor == shared; });

    SmallVector<Value> terms;
    for (const Edge &edge : edges)
      terms.push_back(
          layer.fit(keepsDivisor || edge.lags ? signalOf(edge).frame : quotientOf(edge.from)));
    const Value sum = terms.size() == 1 ? terms.front()
                                        : builders.inside.create<snn::AddOp>(layer.getLocation(),
                                                                             ValueRange(terms));
    return {sum, keepsDivisor ? shared : 1};
  }

  Value quotientOf(NodeId id) {
    if (!quotients[id])
      quotients[id] = layerOf(id).divide(signals[id]);
    return quotients[id];
  }

  const Graph &graph;
  const Wiring &wiring;
  ArrayRef<Conventions> conventions;
  ArrayRef<NodeShapes> shapes;
  MLIRContext &context;
  Location file;

  Builders builders;
  snn::ModelOp model;
  snn::ScanOp scan;
  std::vector<Signal> signals; // Each node's output, for the edges that do not lag.
  // The same outputs with their divisors applied, built on demand.
  std::vector<Value> quotients;
  std::vector<Value> previousFrames; // An entry is null for a node without a lagging edge.
};

} // namespace

OwningOpRef<ModuleOp> buildModel(const Graph &graph, Wiring wiring,
                                 ArrayRef<Conventions> conventions, snn::ValueKind inputKind,
                                 MLIRContext &context) {
  const std::vector<NodeShapes> shapes = inferShapes(graph, wiring, conventions);
  markLaggingEdges(graph, wiring);
  return ModelBuilder(graph, wiring, conventions, shapes, context).build(inputKind);
}

} // namespace snncc::nir
