#include "compiler/import/nir/Warnings.h"

#include "compiler/import/Messages.h"
#include "compiler/import/nir/Discretise.h"
#include "compiler/import/nir/conventions/Exporters.h"
#include "compiler/import/nir/graph/Dimensions.h"
#include "compiler/import/nir/graph/Topology.h"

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
          return fmt::format("dt is {}, above the time constant '{}' of node {}, which is {}",
                             describeNumber(dt), name, node.quotedName(), describeNumber(tau[i]));
  return std::nullopt;
}

using snn::Coefficient;

auto elementsOf(Value param) {
  return cast<DenseElementsAttr>(*param.getDefiningOp<snn::ParamOp>().getValue())
      .getValues<float>();
}

/// Adds the most that `term` gives each neuron in a step, or infinity where that is unknown.
void addLargestDrive(Value term, std::vector<double> &drives) {
  Operation *op = term.getDefiningOp();
  if (!isa_and_present<snn::LinearOp, snn::ConvOp>(op) ||
      snn::frameTypeOf(op->getOperand(0)).isReal()) {
    for (double &drive : drives)
      drive += snn::frameTypeOf(term).isReal() ? INFINITY : 1;
    return;
  }
  const auto weights = elementsOf(op->getOperand(1));
  std::vector<double> channels(snn::frameTypeOf(term).getShape().front());
  if (op->getNumOperands() > 2)
    llvm::copy(elementsOf(op->getOperand(2)), channels.begin());
  const size_t perChannel = weights.size() / channels.size();
  for (const auto [index, weight] : llvm::enumerate(weights))
    channels[isa<snn::ConvOp>(op) ? index / perChannel : index % channels.size()] +=
        std::max(weight, 0.0F);
  for (const auto [neuron, drive] : llvm::enumerate(drives))
    drive += channels[neuron / (drives.size() / channels.size())];
}

double coefficientOf(snn::NeuronOpInterface neuron, Coefficient which, size_t index,
                     double absent) {
  const OpFoldResult value = neuron.getCoefficient(which);
  if (!value)
    return absent;
  if (auto param = dyn_cast<Value>(value))
    return elementsOf(param)[index];
  return cast<FloatAttr>(cast<Attribute>(value)).getValueAsDouble();
}

/// Returns the most that `state = decay * state + gain * drive` reaches from zero.
double largestState(double decay, double gain, double drive) {
  if (gain < 0)
    return INFINITY;
  return gain == 0 || drive <= 0 ? 0 : gain * drive / (1 - decay);
}

/// Whether a layer of spiking neurons stays below its thresholds even if every synapse that helps
/// has a spike at every step. It is false wherever that cannot be told, as for real input.
bool staysBelowThreshold(snn::NeuronOpInterface neuron) {
  if (!neuron.getForm().spiking)
    return false;
  std::vector<double> drives(neuron.getInput().getType().getSize());
  auto sum = neuron.getInput().getDefiningOp<snn::AddOp>();
  for (const Value term : sum ? sum.getTerms() : neuron->getOperands().take_front())
    addLargestDrive(term, drives);

  return llvm::all_of(llvm::seq(drives.size()), [&](size_t index) {
    const auto get = [&](Coefficient which, double absent) {
      return coefficientOf(neuron, which, index, absent);
    };
    const double current = largestState(get(Coefficient::CurrentDecay, 0),
                                        get(Coefficient::CurrentGain, 1), drives[index]);
    const double rest = std::max({get(Coefficient::VLeak, 0), get(Coefficient::VMin, -INFINITY),
                                  get(Coefficient::VStart, -INFINITY)});
    return rest + largestState(get(Coefficient::Decay, 1), get(Coefficient::Gain, 1), current) <
           get(Coefficient::Threshold, 0);
  });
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
    emitWarning(file, fmt::format("node {} {}", node.quotedName(), *finding)).attachNote()
        << kCheckPreset;
}

} // namespace

void warnAboutModel(const Graph &graph, const Wiring &wiring, ArrayRef<Conventions> conventions,
                    ModuleOp built) {
  // These are the neurons that the output depends on.
  llvm::StringMap<snn::NeuronOpInterface> neurons;
  built.walk([&](snn::NeuronOpInterface neuron) { neurons[neuron.getName()] = neuron; });
  const Location file = fileLocation(*built.getContext(), graph.path);
  if (!wiring.unused.empty())
    emitWarning(file, "leaving out " + graph.list(wiring.unused) +
                          ", from which no path leads to the output");

  for (const NodeId id : wiring.nodes) {
    const Node &node = graph.nodes[id];
    if (!node.unknownFields.empty())
      emitWarning(file, fmt::format("ignoring {} of node {}: {} has no such field",
                                    listNames(node.unknownFields), node.quotedName(),
                                    node.traits().name));
    if (const snn::NeuronOpInterface neuron = neurons.lookup(node.name))
      warnAboutNeuron(graph, broadcastFields(node, jointFieldShape(graph, node)), conventions[id],
                      neuron, file);
    if (node.type == NodeType::Input && wiring.toOutput[id] == kUnreachable)
      emitWarning(file, "no path leads from the Input " + node.quotedName() + " to an output");
  }
}

} // namespace snncc::nir
