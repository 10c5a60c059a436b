// The conventions of each framework's default layers, and the marks that its exporter leaves.
#pragma once

#include "compiler/import/nir/Conventions.h"

namespace snncc::nir {

struct Preset {
  std::string name;
  /// What differs from NIR's own equations, as `--set` takes it.
  std::vector<std::string> changes;
  /// Whether the exporter would give a leaky neuron this time constant and resistance. Null if
  /// there is no exporter.
  bool (*exports)(double tau, double r);

  std::vector<Setting> settings() const;
  /// Whether the exporter could have written the graph's neurons and the shapes of its weights.
  bool fits(const Graph &graph) const;
};

llvm::ArrayRef<Preset> allPresets();

/// As in "snntorch, norse".
std::string listPresets();

/// Throws an io::Error about `file` if there is none.
const Preset &presetNamed(llvm::StringRef name, const std::string &file);

/// Whether `r` is what snnTorch or Spyx derives from a decay, given that the step is `dt`.
bool resistanceImpliesStep(double tau, double r, double dt);

} // namespace snncc::nir
