// Counts spikes and synaptic operations as the model runs, where its probes let them be seen.
#pragma once

#include "runtime/runner/Layers.h"
#include "runtime/runner/Model.h"

namespace snncc::runner {

struct Firing {
  Layer layer;
  double spikes = 0;
  /// Of the layer's values, at all steps.
  int64_t nonzero = 0;
};

/// The products of a weight and an input of which neither is zero. As in NeuroBench, those of a
/// step are accumulations if all its inputs are 0, 1 or -1.
struct Operations {
  int64_t accumulates = 0;
  int64_t multiplyAccumulates = 0;
};

struct Traffic {
  const snncc_connection *connection;
  int64_t nonzeroWeights;
  std::vector<uint32_t> fanOut;
  /// Set if a probe shows the connection's input.
  std::optional<Layer> source;
  /// Unknown unless that input is a probe or the model's.
  std::optional<Operations> operations;
};

class Activity {
public:
  /// It follows the connections only if the model was loaded for --stats.
  explicit Activity(const Model &model);

  /// Needs the probes.
  void add(const Window &window);

  const std::vector<Firing> &firing() const { return layers; }
  const std::vector<Traffic> &traffic() const { return connections; }

  /// Spikes for each neuron and step.
  double rateOf(const Firing &firing) const;

  /// The share of zeros among the outputs of all spiking neurons, if all of them can be seen.
  std::optional<double> sparsity() const;

private:
  std::vector<Firing> layers;
  std::vector<Traffic> connections;
  bool takesReals;
  int64_t frames = 0;
};

} // namespace snncc::runner
