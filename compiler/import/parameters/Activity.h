// Estimates how large the values in a model's frames are, and how large they should be for its
// neurons to fire. It takes a frame's values as independent draws from one distribution.
#pragma once

#include "compiler/import/parameters/Solver.h"

#include <cmath>

namespace snncc {

/// The distribution of a frame's values, over its elements and over time.
struct Activity {
  double mean = 0;
  double variance = 0;

  static Activity ofSpikes(double rate) { return {rate, rate * (1 - rate)}; }
  static Activity of(const Elements &elements);

  double spread() const { return std::sqrt(variance); }
  double meanSquare() const { return variance + mean * mean; }
};

/// The input that the next neurons need to fire at a usual rate: values that scatter around zero by
/// `spread`, or that stay at `level`, or a mixture.
struct Demand {
  double spread = 1;
  double level = 1;

  /// This is 1 for an activity that just meets the demand.
  double shareMetBy(Activity activity) const {
    return activity.spread() / spread + activity.mean / level;
  }
};

class Forecast {
public:
  /// Works out the demands, from the output back. `ops` are those of the scans that give one frame,
  /// in their order. Every neuron's coefficients must have values.
  Forecast(llvm::ArrayRef<mlir::Operation *> ops, const Solver &solver);

  Demand demandOn(mlir::Value frame) const { return demands.lookup(frame); }

  /// A frame that has not been estimated, such as the input, gets a typical activity.
  Activity activityOf(mlir::Value frame) const;

  /// Estimates what an op of a scan gives, under its parameters' present values.
  Activity estimate(mlir::Operation *op);

private:
  using Inputs = llvm::function_ref<Activity(mlir::Value)>;

  Activity respond(mlir::Operation *op, Inputs inputs) const;
  std::optional<Demand> demandOf(mlir::Operation *op) const;
  Demand demandOfNeuron(snn::NeuronOpInterface neuron) const;
  Demand demandOfCell(snn::CellOp cell) const;
  double gainOf(snn::NeuronOpInterface neuron) const;
  double leakOf(snn::NeuronOpInterface neuron, snn::Coefficient decay) const;

  const Solver &solver;
  llvm::DenseMap<mlir::Value, Demand> demands;
  llvm::DenseMap<mlir::Value, Activity> activities;
};

} // namespace snncc
