#include "compiler/import/nir/Presets.h"

#include "compiler/import/nir/Dimensions.h"
#include "compiler/import/nir/Shapes.h"

#include <cmath>

namespace snncc::nir {
namespace {

/// Allows for the exporters' f32 arithmetic.
bool isNear(double a, double b) {
  return a == b || (std::isfinite(b) && std::abs(a - b) <= 1e-4 * std::max(1.0, std::abs(b)));
}

bool isInverseRate(double tau, double r, double dt) { return isNear(r, tau / dt); }
bool isEulerDecay(double tau, double r, double dt) { return isNear(r, 1 - dt / tau); }

bool snnTorchExports(double tau, double r) { return isInverseRate(tau, r, 1e-4); }
bool spyxExports(double tau, double r) { return isEulerDecay(tau, r, 1); }
bool rockpoolExports(double tau, double r) { return isNear(r, tau / 1e-3 * std::exp(-1e-3 / tau)); }

// Both leave r at 1. Norse counts time in seconds, and Sinabs in steps.
bool norseExports(double tau, double r) { return r == 1 && tau <= 1; }
bool sinabsExports(double tau, double r) { return r == 1 && tau >= 0.5; }

} // namespace

llvm::ArrayRef<Preset> allPresets() {
  static const std::vector<Preset> presets = {
      {"snntorch",
       {"dt=1e-4", "v_gain=one", "i_gain=one", "reset=subtract", "reset_timing=delayed"},
       snnTorchExports},
      {"spyx-0.1",
       {"dt=1", "v_gain=one", "i_gain=one", "reset=subtract", "reset_timing=delayed",
        "output_delay=1", "weight_layout=in_out"},
       spyxExports},
      {"spyx-1",
       {"dt=1", "v_gain=one", "i_gain=one", "reset=subtract", "reset_timing=delayed",
        "output_delay=1", "subgraph_input=neuron", "flatten_order=hwc",
        "CubaLIF:reset_timing=immediate"},
       spyxExports},
      {"norse", {"dt=1e-3", "i_gain=one"}, norseExports},
      {"sinabs",
       {"dt=1", "decay=exp", "fire=multi", "reset=subtract", "LI:v_gain=one"},
       sinabsExports},
      {"rockpool",
       {"dt=1e-3", "decay=exp", "v_gain=one", "i_gain=decay", "fire=multi", "reset=subtract",
        "LI:v_gain=decay"},
       rockpoolExports},
      {"nir", {}, nullptr}};
  return presets;
}

std::vector<Setting> Preset::settings() const {
  std::vector<Setting> parsed;
  parsed.reserve(changes.size());
  for (const std::string &change : changes)
    parsed.push_back(Setting::parse(change, name));
  return parsed;
}

bool Preset::fits(const Graph &graph) const {
  if (!exports)
    return false;
  try {
    const std::vector<Conventions> conventions = resolveConventions(graph, settings());
    const Wiring wiring = flatten(graph, conventions);
    const std::vector<NodeShapes> shapes = inferShapes(graph, wiring, conventions);
    for (const NodeId id : wiring.nodes) {
      if (!graph.nodes[id].isLeaky())
        continue;
      const Node node = broadcastFields(graph.nodes[id], shapes[id].gives);
      for (size_t i = 0, neurons = node.widestField(); i < neurons; ++i)
        if (!exports(node.fields.at(node.membraneTauField())[i], node.fields.at("r")[i]))
          return false;
    }
    return true;
  } catch (const io::Error &) {
    return false;
  }
}

std::string listPresets() {
  std::string list;
  for (const Preset &preset : allPresets())
    io::appendItem(list, preset.name);
  return list;
}

const Preset &presetNamed(llvm::StringRef name, const std::string &file) {
  for (const Preset &preset : allPresets())
    if (preset.name == name)
      return preset;
  throw io::Error(file, "unknown preset " + io::quote(name), "the presets are " + listPresets());
}

bool resistanceImpliesStep(double tau, double r, double dt) {
  return isInverseRate(tau, r, dt) || isEulerDecay(tau, r, dt);
}

} // namespace snncc::nir
