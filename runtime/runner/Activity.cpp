#include "runtime/runner/Activity.h"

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

} // namespace

Activity::Activity(const Model &model) : takesReals(inputPort().kind == io::ValueKind::Real) {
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

void Activity::add(const Window &window) {
  frames += window.frames();
  for (Firing &firing : layers)
    for (int64_t index = 0; index < window.frames(); ++index)
      for (const float count : window.frame(firing.layer, index)) {
        firing.spikes += count;
        firing.nonzero += count != 0;
      }

  for (Traffic &traffic : connections) {
    if (!traffic.operations)
      continue;
    for (int64_t sample = 0; sample < window.samples.count; ++sample)
      for (int64_t step = 0; step < window.steps.count; ++step) {
        const int64_t start = step * std::ssize(traffic.fanOut);
        if (traffic.source)
          countStep(traffic,
                    window.frame(*traffic.source, sample * window.steps.count + step).data());
        else if (takesReals)
          countStep(traffic, window.input.reals(sample) + start);
        else
          countStep(traffic, window.input.bytes(sample) + start);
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

} // namespace snncc::runner
