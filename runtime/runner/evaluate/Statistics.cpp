#include "runtime/runner/evaluate/Statistics.h"

#include "runtime/runner/console/Json.h"

#include <cmath>

namespace snncc::runner {
namespace {

bool fires(const Layer &layer) {
  return !layer.isReal() && (!layer.probe || (layer.probe->is_neurons && !layer.probe->variable));
}

template <typename T> void countStep(Traffic &traffic, const T *input) {
  int64_t products = 0;
  bool isBinary = true;
  for (size_t index = 0; index < traffic.fanOut.size(); ++index) {
    const float value = input[index];
    products += value != 0 ? traffic.fanOut[index] : 0;
    isBinary &= value == 0 || value == 1 || value == -1;
  }
  Operations &total = *traffic.operations;
  (isBinary ? total.accumulates : total.multiplyAccumulates) += products;
}

/// NeuroBench weighs the source model in float32, before it has run and so has any state.
uint64_t footprintBytes() { return description().parameter_count * sizeof(float); }
uint64_t stateBytes() { return description().state_count * sizeof(float); }

std::string describeShare(std::optional<double> share) {
  return share ? withDigits(*share, 4) : "unknown";
}

std::string describeCount(std::optional<double> count) {
  return count ? describeNumber(std::round(*count * 10) / 10) : "unknown";
}

} // namespace

Activity::Activity(const LoadedModel &model) : takesReals(inputPort().kind == ValueKind::Real) {
  for (Layer &layer : visibleLayers())
    if (fires(layer))
      layers.push_back({std::move(layer)});

  while (const snncc_synapses *synapses = snncc_model_synapses(model.get(), connections.size())) {
    const snncc_connection *connection = description().connections[connections.size()];
    Traffic &traffic = connections.emplace_back(
        Traffic{.connection = connection,
                .nonzeroWeights = static_cast<int64_t>(synapses->nonzero_weights),
                .fanOut = {synapses->fan_out, synapses->fan_out + connection->input_elements}});
    if (connection->input_probe)
      traffic.source = layerOf(*connection->input_probe);
    if (traffic.source || connection->reads_model_input)
      traffic.operations.emplace();
  }
}

void Activity::add(const Chunk &chunk) {
  frames += chunk.frames();
  for (Firing &firing : layers)
    for (int64_t index = 0; index < chunk.frames(); ++index)
      for (const float count : chunk.frame(firing.layer, index)) {
        firing.spikes += count;
        firing.nonzero += count != 0;
      }

  for (Traffic &traffic : connections) {
    if (!traffic.operations)
      continue;
    for (int64_t sample = 0; sample < chunk.samples.count; ++sample)
      for (int64_t step = 0; step < chunk.steps.count; ++step) {
        const int64_t start = step * std::ssize(traffic.fanOut);
        if (traffic.source)
          countStep(traffic,
                    chunk.frame(*traffic.source, sample * chunk.steps.count + step).data());
        else if (takesReals)
          countStep(traffic, chunk.input.reals(sample) + start);
        else
          countStep(traffic, chunk.input.bytes(sample) + start);
      }
  }
}

double Activity::rateOf(const Firing &firing) const {
  return firing.spikes / static_cast<double>(frames * firing.layer.channels);
}

std::optional<double> Activity::sparsity() const {
  uint64_t neurons = 0;
  int64_t nonzero = 0;
  for (const Firing &firing : layers)
    if (firing.layer.probe) {
      neurons += firing.layer.channels;
      nonzero += firing.nonzero;
    }
  if (neurons < description().spiking_neuron_count)
    return std::nullopt;
  // NeuroBench gives zero for a model without such neurons.
  return neurons == 0 ? 0
                      : 1 - static_cast<double>(nonzero) / static_cast<double>(frames * neurons);
}

Statistics::Statistics(const Activity &activity, const InputFile &input)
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

Json Statistics::Load::json() const {
  return {
      {"effective_acs", accumulates}, {"effective_macs", multiplyAccumulates}, {"dense", dense}};
}

std::vector<std::string> Statistics::Load::row(std::string name) const {
  return {std::move(name), describeCount(accumulates), describeCount(multiplyAccumulates),
          describeCount(dense)};
}

Json Statistics::json() const {
  Json rates = Json::object();
  for (const Firing &firing : activity.firing())
    rates[firing.layer.name()] = activity.rateOf(firing);
  Json connections = Json::array();
  for (const Traffic &traffic : activity.traffic()) {
    connections.push_back({{"name", traffic.connection->name}});
    connections.back().update(loadOf({&traffic, 1}).json());
  }
  return {{"firing_rates", rates},
          {"activation_sparsity", activity.sparsity()},
          {"connection_sparsity", connectionSparsity()},
          {"synaptic_operations", loadOf(activity.traffic()).json()},
          {"connections", connections},
          {"footprint_bytes", footprintBytes()},
          {"state_bytes", stateBytes()}};
}

std::string Statistics::text() const {
  std::string text;
  Table rates{{"firing rates", "spikes per neuron and step"}};
  for (const Firing &firing : activity.firing())
    rates.push_back({"  " + quote(firing.layer.name()), withDigits(activity.rateOf(firing), 4)});
  if (rates.size() > 1)
    text += layOut(rates);

  Table loads{{"synaptic operations per sample", "effective ACs", "effective MACs", "dense"}};
  for (const Traffic &traffic : activity.traffic())
    loads.push_back(loadOf({&traffic, 1}).row("  " + quote(traffic.connection->name)));
  const Load total = loadOf(activity.traffic());
  loads.push_back(total.row("  total"));

  text +=
      layOut(loads) + layOut({{"activation sparsity", describeShare(activity.sparsity())},
                              {"connection sparsity", describeShare(connectionSparsity())},
                              {"footprint", fmt::format("{} bytes, and {} of state for each sample",
                                                        footprintBytes(), stateBytes())}});
  return text;
}

bool Statistics::isComplete() const {
  return activity.sparsity() && loadOf(activity.traffic()).accumulates;
}

} // namespace snncc::runner
