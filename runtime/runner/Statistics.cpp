#include "runtime/runner/Statistics.h"

#include "runtime/runner/Console.h"

#include <cmath>

namespace snncc::runner {
namespace {

using io::concat;

/// NeuroBench weighs the source model in float32, before it has run and so has any state.
uint64_t footprintBytes() { return description().parameter_count * sizeof(float); }
uint64_t stateBytes() { return description().state_count * sizeof(float); }

std::string describeShare(std::optional<double> share) {
  return share ? withDigits(*share, 4) : "unknown";
}

std::string describeCount(std::optional<double> count) {
  return count ? io::toText(std::round(*count * 10) / 10) : "unknown";
}

} // namespace

Statistics::Statistics(const Activity &activity, const io::InputFile &input)
    : activity(activity), samples(static_cast<double>(input.samples())),
      steps(static_cast<double>(input.steps())) {}

Statistics::Load Statistics::loadOf(std::span<const Traffic> connections) const {
  Load load;
  Operations total;
  bool isKnown = true;
  for (const Traffic &traffic : connections) {
    load.dense += static_cast<double>(traffic.connection->dense_operations) * steps;
    isKnown &= traffic.operations.has_value();
    const Operations operations = traffic.operations.value_or(Operations());
    total.accumulates += operations.accumulates;
    total.multiplyAccumulates += operations.multiplyAccumulates;
  }
  if (isKnown) {
    load.accumulates = static_cast<double>(total.accumulates) / samples;
    load.multiplyAccumulates = static_cast<double>(total.multiplyAccumulates) / samples;
  }
  return load;
}

std::optional<double> Statistics::connectionSparsity() const {
  double weights = 0;
  double nonzero = 0;
  for (const Traffic &traffic : activity.traffic()) {
    weights += static_cast<double>(traffic.connection->weights);
    nonzero += static_cast<double>(traffic.nonzeroWeights);
  }
  return weights > 0 ? std::optional(1 - nonzero / weights) : std::nullopt;
}

std::vector<Json::Member> Statistics::Load::members() const {
  return {
      {"effective_acs", accumulates}, {"effective_macs", multiplyAccumulates}, {"dense", dense}};
}

std::vector<std::string> Statistics::Load::row(std::string name) const {
  return {std::move(name), describeCount(accumulates), describeCount(multiplyAccumulates),
          describeCount(dense)};
}

Json Statistics::json() const {
  std::vector<Json::Member> rates;
  for (const Firing &firing : activity.firing())
    rates.emplace_back(firing.layer.name().c_str(), activity.rateOf(firing));
  std::vector<Json> connections;
  for (const Traffic &traffic : activity.traffic()) {
    std::vector<Json::Member> members = loadOf({&traffic, 1}).members();
    members.emplace(members.begin(), "name", traffic.connection->name);
    connections.push_back(Json::object(members));
  }
  return Json::object({{"firing_rates", Json::object(rates)},
                       {"activation_sparsity", activity.sparsity()},
                       {"connection_sparsity", connectionSparsity()},
                       {"synaptic_operations", Json::object(loadOf(activity.traffic()).members())},
                       {"connections", connections},
                       {"footprint_bytes", footprintBytes()},
                       {"state_bytes", stateBytes()}});
}

std::string Statistics::text() const {
  std::string text;
  Table rates{{"firing rates", "spikes per neuron and step"}};
  for (const Firing &firing : activity.firing())
    rates.push_back(
        {"  " + io::quote(firing.layer.name()), withDigits(activity.rateOf(firing), 4)});
  if (rates.size() > 1)
    text += layOut(rates);

  Table loads{{"synaptic operations per sample", "effective ACs", "effective MACs", "dense"}};
  for (const Traffic &traffic : activity.traffic())
    loads.push_back(loadOf({&traffic, 1}).row("  " + io::quote(traffic.connection->name)));
  const Load total = loadOf(activity.traffic());
  loads.push_back(total.row("  total"));

  text +=
      layOut(loads) + layOut({{"activation sparsity", describeShare(activity.sparsity())},
                              {"connection sparsity", describeShare(connectionSparsity())},
                              {"footprint", concat(footprintBytes(), " bytes, and ", stateBytes(),
                                                   " of state for each sample")}});
  return text;
}

bool Statistics::isComplete() const {
  return activity.sparsity() && loadOf(activity.traffic()).accumulates;
}

} // namespace snncc::runner
