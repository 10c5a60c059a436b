#include "compiler/import/nir/conventions/Fit.h"

#include "compiler/import/Faults.h"
#include "compiler/import/Limits.h"
#include "compiler/import/nir/graph/Dimensions.h"
#include "compiler/import/nir/graph/Shapes.h"

#include "llvm/ADT/MapVector.h"

#include <cmath>

namespace snncc::nir {
namespace {

/// Returns text such as "'r' 2" or "'r' 2 to 5".
std::string describeField(const Node &node, const std::string &name) {
  const auto [least, most] = std::ranges::minmax(node.fields.at(name).values);
  const auto brief = [](double value) { return describeNumber(static_cast<float>(value)); };
  return fmt::format("'{}' {}{}", name, brief(least), least == most ? "" : " to " + brief(most));
}

/// Returns nothing if the fields do not fit together, which the shape check reports.
std::optional<Node> withJointFields(const Graph &graph, const Node &node) {
  try {
    if (const Shape shape = jointFieldShape(graph, node); boundedCount(shape) <= snn::kLargestFrame)
      return broadcastFields(node, shape);
    return std::nullopt;
  } catch (const Error &) {
    return std::nullopt;
  }
}

std::optional<Objection> checkResistance(const Graph &graph, const Node &node, const Preset &preset,
                                         const Conventions &conventions) {
  const std::optional<Node> neuron = node.isNeuron() ? withJointFields(graph, node) : std::nullopt;
  if (!neuron || preset.exporter->writes(*neuron))
    return std::nullopt;
  std::string found = describeField(node, "r");
  for (const std::string &name : llvm::make_first_range(node.fields))
    if (name.starts_with("tau"))
      appendItem(found, describeField(node, name));
  const std::string gain = node.isLeaky() ? "v_gain" : "if_gain";
  return Objection{fmt::format("has {}, but the exporter of {} writes {}, at a dt of {}", found,
                               preset.name, preset.exporter->rule, describeNumber(*conventions.dt)),
                   "change --from, or overrule this with --set dt=STEP or --set " + gain + "=RULE",
                   {"dt", gain}};
}

std::optional<Objection> checkReset(const Node &node, const Preset &preset,
                                    const Conventions &conventions) {
  if (!node.hasNonZero("v_reset") || conventions.reset == snn::Reset::Zero)
    return std::nullopt;
  return Objection{fmt::format("has {}, which {} would drop, as it subtracts the threshold",
                               describeField(node, "v_reset"), preset.name),
                   "--set reset=zero resets to 'v_reset', and --set reset=subtract drops it",
                   {"reset"}};
}

std::optional<Objection> checkDelay(const Node &node, const Preset &preset,
                                    const Conventions &conventions) {
  if (!node.hasNonZero("delay"))
    return std::nullopt;
  const auto [least, most] = std::ranges::minmax(node.fields.at("delay").values);
  if (least < 0 || std::nearbyint(most / *conventions.dt) > 0)
    return std::nullopt;
  return Objection{fmt::format("has {}, which is 0 steps, as the dt of {} is {}",
                               describeField(node, "delay"), preset.name,
                               describeNumber(*conventions.dt)),
                   "pass --set dt=STEP, in the unit of the file's delays",
                   {"dt"}};
}

} // namespace

std::vector<Misfit> findMisfits(const Graph &graph, const Wiring &wiring, const Preset &preset,
                                llvm::ArrayRef<Setting> chosen) {
  if (!preset.exporter)
    return {};
  const std::vector<Conventions> conventions = resolveConventions(graph, preset.settings());
  std::vector<Misfit> misfits;
  for (const NodeId id : wiring.nodes) {
    const Node &node = graph.nodes[id];
    const auto misstates = preset.exporter->misstates;
    for (const std::optional<Objection> &objection :
         {checkResistance(graph, node, preset, conventions[id]),
          checkReset(node, preset, conventions[id]), checkDelay(node, preset, conventions[id]),
          misstates ? misstates(node) : std::nullopt})
      if (objection && !setsAny(graph, chosen, id, objection->overruledBy))
        misfits.push_back({id, *objection});
  }
  return misfits;
}

bool fits(const Graph &graph, const Preset &preset) {
  if (!preset.exporter)
    return false;
  try {
    const std::vector<Conventions> conventions = resolveConventions(graph, preset.settings());
    const Wiring wiring = flatten(graph, conventions);
    inferShapes(graph, wiring, conventions);
    return llvm::none_of(wiring.nodes, [&](NodeId id) {
      const Node &node = graph.nodes[id];
      return checkResistance(graph, node, preset, conventions[id]) ||
             checkReset(node, preset, conventions[id]) || checkDelay(node, preset, conventions[id]);
    });
  } catch (const Error &) {
    return false;
  }
}

std::string describeFittingPresets(const Graph &graph) {
  std::string fitting;
  for (const Preset &preset : allPresets())
    if (fits(graph, preset))
      appendItem(fitting, preset.name);
  return "the file's contents fit " + (fitting.empty() ? "no framework's default layers" : fitting);
}

void refuseMisfits(const Graph &graph, llvm::ArrayRef<Misfit> misfits) {
  if (misfits.empty())
    return;
  // A wrong preset is wrong for every layer, so each remedy is given once.
  llvm::MapVector<llvm::StringRef, std::vector<const Misfit *>> byRemedy;
  for (const Misfit &misfit : misfits)
    byRemedy[misfit.objection.remedy].push_back(&misfit);

  const std::string fitting = describeFittingPresets(graph);
  std::vector<Error> errors;
  for (const auto &[remedy, alike] : byRemedy) {
    const Misfit &first = *alike.front();
    const auto others = llvm::map_to_vector(llvm::drop_begin(alike), std::mem_fn(&Misfit::node));
    errors.push_back(graph.error(
        fmt::format("node {} {}{}", graph.nodes[first.node].quotedName(), first.objection.finding,
                    others.empty() ? "" : "; likewise " + graph.list(others)),
        fmt::format("{}; {}", fitting, remedy)));
  }
  throw ErrorList(std::move(errors));
}

} // namespace snncc::nir
