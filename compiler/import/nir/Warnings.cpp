#include "compiler/import/nir/Warnings.h"

#include "compiler/import/Messages.h"
#include "compiler/import/nir/Dimensions.h"
#include "compiler/import/nir/Discretise.h"
#include "compiler/import/nir/Exporters.h"
#include "compiler/import/nir/Silence.h"
#include "compiler/import/nir/Topology.h"

#include "llvm/ADT/StringMap.h"

#include <cmath>

using namespace mlir;

namespace snncc::nir {
namespace {

constexpr llvm::StringLiteral kCheckPreset = "check that --from names the framework that wrote it";

/// Describes the first time constant that `dt` exceeds, if any. A beta outside 0 to 1, which the
/// framework clips, is no sign of a wrong `dt`: it gives a time constant that is negative,
/// infinite, or short but with a resistance to match.
std::optional<std::string> findShortTimeConstant(const Node &node, double dt) {
  constexpr double kRounding = 1e-6;
  const Field &membraneTau = node.fields.at(node.membraneTauField());
  const Field &resistance = node.fields.at("r");
  for (const auto &[name, tau] : node.fields)
    if (name.starts_with("tau"))
      for (size_t i = 0, neurons = node.widestField(); i < neurons; ++i)
        if (tau[i] >= 0 && tau[i] < dt * (1 - kRounding) &&
            !resistanceImpliesStep(membraneTau[i], resistance[i], dt))
          return io::concat("dt is ", dt, ", above the time constant '", name, "' of node ",
                            node.quotedName(), ", which is ", tau[i]);
  return std::nullopt;
}

std::optional<std::string> findWhySilent(const Graph &graph, const Node &node,
                                         const Conventions &conventions,
                                         snn::NeuronOpInterface built) {
  const std::map<snn::Coefficient, Values> terms = discretiseNeuron(graph, node, conventions);
  const auto isAll = [&](snn::Coefficient term, float value) {
    return terms.contains(term) && areAll(terms.at(term), value);
  };
  const bool spikesAreRead = !llvm::all_of(built->getUsers(), llvm::IsaPred<snn::StateOp>);
  if (spikesAreRead && isAll(snn::Coefficient::Threshold, INFINITY))
    return "never fires: its threshold is infinite; --output-from " + node.name +
           ".v makes its voltage the output";
  if (isAll(snn::Coefficient::Gain, 0) || isAll(snn::Coefficient::CurrentGain, 0))
    return "never responds to its input: its gain is 0";
  if (spikesAreRead && staysBelowThreshold(built))
    return "never fires on inputs of up to one spike a step";
  return std::nullopt;
}

void warnAboutNeuron(const Graph &graph, const Node &node, const Conventions &conventions,
                     snn::NeuronOpInterface built, Location file) {
  if (node.isLeaky())
    if (const auto finding = findShortTimeConstant(node, *conventions.dt))
      emitWarning(file, *finding).attachNote() << kCheckPreset << ", or pass --set dt=STEP";
  if (const auto finding = findWhySilent(graph, node, conventions, built))
    emitWarning(file, io::concat("node ", node.quotedName(), " ", *finding)).attachNote()
        << kCheckPreset;
}

} // namespace

void warnAboutModel(const Graph &graph, const Wiring &wiring, ArrayRef<Conventions> conventions,
                    ModuleOp built) {
  llvm::StringMap<snn::NeuronOpInterface> neurons; // Those that the output depends on.
  built.walk([&](snn::NeuronOpInterface neuron) { neurons[neuron.getName()] = neuron; });
  const Location file = fileLocation(*built.getContext(), graph.path);
  if (!wiring.unused.empty())
    emitWarning(file, "leaving out " + graph.list(wiring.unused) +
                          ", from which no path leads to the output");

  for (const NodeId id : wiring.nodes) {
    const Node &node = graph.nodes[id];
    if (!node.unknownFields.empty())
      emitWarning(file,
                  io::concat("ignoring ", listNames(node.unknownFields), " of node ",
                             node.quotedName(), ": ", node.traits().name, " has no such field"));
    if (const snn::NeuronOpInterface neuron = neurons.lookup(node.name))
      warnAboutNeuron(graph, broadcastFields(node, jointFieldShape(graph, node)), conventions[id],
                      neuron, file);
    if (node.type == NodeType::Input && wiring.toOutput[id] == kUnreachable)
      emitWarning(file, "no path leads from the Input " + node.quotedName() + " to an output");
  }
}

} // namespace snncc::nir
