// `--stats`: counts spikes and synaptic operations, and gives the metrics of NeuroBench.
#pragma once

#include "runtime/runner/console/Console.h"
#include "runtime/runner/evaluate/Evaluate.h"

namespace snncc::runner {

struct Firing {
  Layer layer;
  double spikes = 0;
  /// The number of the layer's values that were not zero, over all steps.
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
  /// This is set if a probe shows the connection's input.
  std::optional<Layer> source;
  /// These are known only if the connection's input is a probe or the model's input.
  std::optional<Operations> operations;
};

class Activity {
public:
  /// It follows the connections only if the model was loaded for --stats.
  explicit Activity(const LoadedModel &model);

  /// The chunk must include the probes.
  void add(const Chunk &chunk);

  const std::vector<Firing> &firing() const { return layers; }
  const std::vector<Traffic> &traffic() const { return connections; }

  /// Returns the mean number of spikes per neuron and step.
  double rateOf(const Firing &firing) const;

  /// Returns the share of zeros among the outputs of all spiking neurons, if all are visible.
  std::optional<double> sparsity() const;

private:
  std::vector<Firing> layers;
  std::vector<Traffic> connections;
  bool takesReals;
  int64_t frames = 0;
};

/// Derives the metrics from the activity. One that needs missing probes is null in JSON.
class Statistics {
public:
  /// `activity` has seen all of `input`.
  Statistics(const Activity &activity, const InputFile &input);

  Json json() const;
  std::string text() const;
  bool isComplete() const;

private:
  /// The mean number of operations per sample.
  struct Load {
    double dense = 0;
    std::optional<double> accumulates;
    std::optional<double> multiplyAccumulates;

    Json json() const;
    std::vector<std::string> row(std::string name) const;
  };

  Load loadOf(std::span<const Traffic> connections) const;
  std::optional<double> connectionSparsity() const;

  const Activity &activity;
  double samples;
  double steps;
};

} // namespace snncc::runner
