#include "compiler/import/nir/conventions/Exporters.h"

#include <cmath>

namespace snncc::nir {
namespace {

/// Allows for the exporters' f32 arithmetic.
constexpr double kRounding = 1e-4;

bool isNear(double a, double b) {
  return a == b || (std::isfinite(b) && std::abs(a - b) <= kRounding * std::max(1.0, std::abs(b)));
}

double inverseRate(double tau, double dt) { return tau / dt; }
double eulerDecay(double tau, double dt) { return 1 - dt / tau; }
double decayedInverseRate(double tau, double dt) { return tau / dt * std::exp(-dt / tau); }

bool hasResistance(const Node &neuron, double value) {
  return llvm::all_of(neuron.fields.at("r").values, [&](double r) { return isNear(r, value); });
}

/// Whether each `r` is the `rule` of its time constant. I and IF have none, so theirs must be 1.
bool followsRule(const Node &neuron, double (*rule)(double tau, double dt), double dt) {
  if (neuron.isIntegrator())
    return hasResistance(neuron, 1);
  const Field &tau = neuron.fields.at(neuron.membraneTauField());
  const Field &r = neuron.fields.at("r");
  return llvm::all_of(llvm::seq(neuron.widestField()),
                      [&](size_t i) { return isNear(r[i], rule(tau[i], dt)); });
}

/// Where `r` is 1, only the size of the time constants tells seconds from steps. Training may move
/// a few of them anywhere, so their median counts.
double typicalTau(const Node &neuron) {
  std::vector<double> taus = neuron.fields.at(neuron.membraneTauField()).values;
  const auto middle = taus.begin() + std::ssize(taus) / 2;
  std::ranges::nth_element(taus, middle, {}, [](double tau) { return std::abs(tau); });
  return std::abs(*middle);
}

bool countsInSteps(const Node &neuron) { return typicalTau(neuron) >= 0.5; }

/// An Euler step that is longer than a time constant overshoots, so no framework takes one.
bool countsInSeconds(const Node &neuron, double dt) {
  for (const auto &[name, field] : neuron.fields)
    if (name.starts_with("tau") && std::ranges::min(field.values) < dt * (1 - kRounding))
      return false;
  return typicalTau(neuron) <= 1;
}

bool snnTorchWrites(const Node &neuron) { return followsRule(neuron, inverseRate, 1e-4); }

/// Spyx 1 drops its LI, which users add with any `r`, since the preset makes no use of that.
bool spyxWrites(const Node &neuron) {
  return followsRule(neuron, eulerDecay, 1) ||
         (neuron.type == NodeType::LI && countsInSteps(neuron));
}

bool norseWrites(const Node &neuron) {
  return hasResistance(neuron, 1) && (neuron.isIntegrator() || countsInSeconds(neuron, 1e-3));
}

/// Sinabs drops `tau_syn`, so a CubaLIF is the user's own, unless it bears Spyx's mark.
bool sinabsWrites(const Node &neuron) {
  const bool isByHand = neuron.isCurrentBased() && !followsRule(neuron, eulerDecay, 1);
  return (isByHand || hasResistance(neuron, 1)) && (neuron.isIntegrator() || countsInSteps(neuron));
}

bool rockpoolWrites(const Node &neuron) { return followsRule(neuron, decayedInverseRate, 1e-3); }

bool spikingJellyWrites(const Node &neuron) {
  constexpr double kStep = 1e-4;
  if (neuron.isIntegrator())
    return hasResistance(neuron, 1 / kStep);
  const bool decaysInput = !neuron.isCurrentBased() && hasResistance(neuron, 1);
  return decaysInput ? countsInSeconds(neuron, kStep) : followsRule(neuron, inverseRate, kStep);
}

std::optional<Objection> haikuSpyxMisstates(const Node &node) {
  if (node.type != NodeType::CubaLIF)
    return std::nullopt;
  return Objection{"is a CubaLIF, which Spyx 0.1 resets twice in a step, as no convention does",
                   "write the neuron as an snn.cell, or accept one reset with --set "
                   "reset_timing=delayed",
                   {"reset_timing", "dt"}};
}

std::optional<Objection> flaxSpyxMisstates(const Node &node) {
  if (node.type != NodeType::SumPool2d || !node.hasNonZero("padding"))
    return std::nullopt;
  return Objection{"has a padding, which Spyx 1 writes as the total and not for each side",
                   "set the node's padding to \"same\" before writing the graph, or take the file "
                   "as it is with --set dt=1",
                   {"dt"}};
}

std::optional<Objection> norseMisstates(const Node &node) {
  if (node.type != NodeType::IF || !node.hasNonZero("v_reset"))
    return std::nullopt;
  return Objection{"has a 'v_reset' other than 0, at which Norse's IAFCell also starts",
                   "pass --set IF:v_start=reset, or IF:v_start=leak to start at 0",
                   {"v_start", "dt"}};
}

} // namespace

const Exporter kSnnTorch{"r = tau/dt, and 1 for IF", snnTorchWrites};
const Exporter kHaikuSpyx{"r = 1 - dt/tau, and 1 for IF", spyxWrites, haikuSpyxMisstates};
const Exporter kFlaxSpyx{"r = 1 - dt/tau, and 1 for IF", spyxWrites, flaxSpyxMisstates};
const Exporter kNorse{"r = 1, with time constants from dt to about a second", norseWrites,
                      norseMisstates};
const Exporter kSinabs{"r = 1, with time constants in steps", sinabsWrites};
const Exporter kRockpool{"r = tau/dt * exp(-dt/tau), and 1 for IF", rockpoolWrites};
const Exporter kSpikingJelly{"r = 1/dt for IF, 1 or tau/dt for LIF, and tau_mem/dt for CubaLIF",
                             spikingJellyWrites};

bool resistanceImpliesStep(double tau, double r, double dt) {
  return isNear(r, inverseRate(tau, dt)) || isNear(r, eulerDecay(tau, dt));
}

} // namespace snncc::nir
