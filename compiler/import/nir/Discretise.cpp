#include "compiler/import/nir/Discretise.h"

#include "compiler/import/Limits.h"
#include "compiler/import/Messages.h"

#include <cmath>

namespace snncc::nir {
namespace {

using snn::Coefficient;

/// This is the most that `snn.delay` takes.
constexpr int64_t kLongestDelay = 65535;

void requireTimeStep(const Graph &graph, const Node &node, const Conventions &conventions) {
  if (!conventions.dt)
    throw graph.error(fmt::format("the time step of node {} is not known", node.quotedName()),
                      "pass --set dt=STEP, in the unit of the file's time constants");
}

Values transpose(const Values &matrix, size_t columns) {
  const size_t rows = matrix.size() / columns;
  Values transposed(matrix.size());
  for (size_t row = 0; row < rows; ++row)
    for (size_t column = 0; column < columns; ++column)
      transposed[column * rows + row] = matrix[row * columns + column];
  return transposed;
}

double decayOf(double tau, const Conventions &conventions) {
  const double rate = *conventions.dt / tau;
  return conventions.decay == Decay::Euler ? std::clamp(1 - rate, 0.0, 1.0) : std::exp(-rate);
}

double gainOf(Gain rule, double resistance, double decay) {
  if (rule == Gain::Nir)
    return resistance * (1 - decay);
  return rule == Gain::One ? 1 : decay;
}

/// The membrane and the synaptic current are each a leaky integrator.
struct Integrator {
  std::string tauField;
  std::string resistanceField; // The resistance is 1 if the field is absent.
  std::string gainKey;
  Gain gainRule;
};

std::pair<Values, Values> decaysAndGains(const Graph &graph, const Node &node,
                                         const Conventions &conventions,
                                         const Integrator &integrator) {
  const Field one{.values = {1.0}};
  const Field &tau = node.fields.at(integrator.tauField);
  const auto found = node.fields.find(integrator.resistanceField);
  const Field &resistance = found == node.fields.end() ? one : found->second;
  const Field &widest = tau.values.size() > 1 ? tau : resistance;

  Values decays(widest.values.size());
  Values gains(widest.values.size());
  for (size_t i = 0; i < widest.values.size(); ++i) {
    const double decay = decayOf(tau[i], conventions);
    decays[i] = static_cast<float>(decay);
    gains[i] = static_cast<float>(gainOf(integrator.gainRule, resistance[i], decay));
    if (!std::isfinite(decays[i]))
      throw graph.error(fmt::format("'{}' of node {} is {}{}, which makes its decay infinite",
                                    integrator.tauField, node.quotedName(), describeNumber(tau[i]),
                                    describePosition(widest.shape, i)),
                        "check --from, or see --set decay");
    if (!std::isfinite(gains[i]))
      throw graph.error(fmt::format("node {} has '{}' {} and '{}' {}{}, which make its gain {}",
                                    node.quotedName(), integrator.resistanceField,
                                    describeNumber(resistance[i]), integrator.tauField,
                                    describeNumber(tau[i]), describePosition(widest.shape, i),
                                    describeNumber(gains[i])),
                        "check --from, or see --set " + integrator.gainKey);
  }
  return {decays, gains};
}

/// Returns the gains of an I or IF node.
Values integratorGains(const Graph &graph, const Node &node, const Conventions &conventions) {
  const double dt = *conventions.dt;
  if (conventions.ifGain == IfGain::Unstated && dt != 1 && node.hasNonZero("r"))
    throw graph.error(
        fmt::format("the gain of node {} is not known: it may be r, or r * dt with a dt of {}",
                    node.quotedName(), describeNumber(dt)),
        "pass --set if_gain=r_dt for the standard's equation, or --set if_gain=r if r is the gain "
        "of one step");
  return roundField(graph, node, "r", Infinity::Refused,
                    /*divisor=*/conventions.ifGain == IfGain::RDt ? 1 / dt : 1);
}

bool areEqual(const Values &a, const Values &b) {
  return a == b || (a.size() == 1 && areAll(b, a.front())) ||
         (b.size() == 1 && areAll(a, b.front()));
}

} // namespace

Values roundField(const Graph &graph, const Node &node, const std::string &name, Infinity infinity,
                  double divisor) {
  const Field &field = node.fields.at(name);
  Values rounded(field.values.size());
  for (const auto [index, value] : llvm::enumerate(field.values)) {
    rounded[index] = static_cast<float>(value / divisor);
    if (std::isinf(rounded[index]) && (std::isfinite(value) || infinity == Infinity::Refused))
      throw graph.error(
          fmt::format("'{}' of node {} is {}{}{}", name, node.quotedName(), describeNumber(value),
                      describePosition(field.shape, index),
                      std::isfinite(value) ? ", which does not fit f32" : ", but must be finite"));
  }
  return rounded;
}

Synapses discretiseSynapses(const Graph &graph, const Node &node, const Conventions &conventions,
                            double divisor) {
  Synapses synapses{.weights = roundField(graph, node, "weight", Infinity::Refused, divisor)};
  if (node.isLinear() && conventions.weightLayout == WeightLayout::OutIn)
    synapses.weights = transpose(synapses.weights, node.fields.at("weight").shape.back());
  if (node.fields.contains("bias"))
    synapses.bias = roundField(graph, node, "bias", Infinity::Refused);
  if (areAll(synapses.bias, 0))
    synapses.bias.clear();
  return synapses;
}

Values discretiseDelay(const Graph &graph, const Node &node, const Conventions &conventions,
                       int64_t channels) {
  requireTimeStep(graph, node, conventions);
  const Field &field = node.fields.at("delay");
  const int64_t longest = std::min(kLongestDelay, kMostValues / channels);
  Values steps(field.values.size());
  for (const auto [index, delay] : llvm::enumerate(field.values)) {
    const double rounded = std::nearbyint(delay / *conventions.dt);
    if (delay < 0 || rounded > static_cast<double>(longest))
      throw graph.error(
          fmt::format("'delay' of node {} is {}{}, but must come to between 0 and {} steps",
                      node.quotedName(), describeNumber(delay),
                      describePosition(field.shape, index), longest),
          fmt::format("a step is {}; see --set dt", describeNumber(*conventions.dt)));
    steps[index] = static_cast<float>(rounded);
  }
  return steps;
}

std::map<Coefficient, Values> discretiseNeuron(const Graph &graph, const Node &node,
                                               const Conventions &conventions) {
  requireTimeStep(graph, node, conventions);
  std::map<Coefficient, Values> terms;
  if (node.isCurrentBased())
    std::tie(terms[Coefficient::CurrentDecay], terms[Coefficient::CurrentGain]) =
        decaysAndGains(graph, node, conventions, {"tau_syn", "w_in", "i_gain", conventions.iGain});
  if (node.isLeaky()) {
    std::tie(terms[Coefficient::Decay], terms[Coefficient::Gain]) = decaysAndGains(
        graph, node, conventions, {node.membraneTauField(), "r", "v_gain", conventions.vGain});
    terms[Coefficient::VLeak] = roundField(graph, node, "v_leak", Infinity::Allowed);
  } else {
    terms[Coefficient::Gain] = integratorGains(graph, node, conventions);
  }
  if (node.isSpiking()) {
    terms[Coefficient::Threshold] = roundField(graph, node, "v_threshold", Infinity::Allowed);
    const auto fieldOrZero = [&](const std::string &name) {
      return node.fields.contains(name) ? roundField(graph, node, name, Infinity::Allowed)
                                        : Values{0};
    };
    if (conventions.reset == snn::Reset::Zero)
      terms[Coefficient::VReset] = fieldOrZero("v_reset");
    if (conventions.vStart == VStart::Reset &&
        !areEqual(fieldOrZero("v_reset"), fieldOrZero("v_leak")))
      terms[Coefficient::VStart] = fieldOrZero("v_reset");
    if (conventions.vMin)
      terms[Coefficient::VMin] = {static_cast<float>(*conventions.vMin)};
  }

  constexpr std::pair<Coefficient, float> kNeutralValues[] = {{Coefficient::CurrentGain, 1},
                                                              {Coefficient::Gain, 1},
                                                              {Coefficient::VLeak, 0},
                                                              {Coefficient::VReset, 0}};
  for (const auto &[coefficient, neutral] : kNeutralValues)
    if (terms.contains(coefficient) && areAll(terms[coefficient], neutral))
      terms.erase(coefficient);
  return terms;
}

} // namespace snncc::nir
