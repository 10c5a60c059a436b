// A layer of NIR's neurons that steps all of them at once, and changes its conventions cheaply.
#pragma once

#include "compiler/import/nir/Discretise.h"

namespace snncc::identify {

/// What a node's conventions come to. Equal numbers lie at one address, so that tunings which
/// compute the same are equal.
struct Tuning {
  using Terms = std::map<snn::Coefficient, const nir::Values *>;

  const nir::Values *delays = nullptr; // A delay line has nothing else.
  const Terms *terms = nullptr;
  snn::Fire fire{};
  snn::Reset reset{};
  snn::ResetTiming timing{};
  std::optional<double> vMin;

  auto operator<=>(const Tuning &) const = default;
};

/// Gives the values of the reference's exact arithmetic, though a zero may have the other sign.
class Population {
public:
  /// It gives its output, unless `shown` names the state variable "v" or "i".
  Population(size_t size, llvm::StringRef shown) : size(size), shown(shown) {}

  /// Puts the state as it is before the first step.
  void start(const Tuning &chosen);

  /// Returns false if a neuron fires more often than a count can hold.
  bool step(const float *input, float *output);

  /// All that it keeps from step to step, the voltages first.
  std::array<nir::Values *, 3> variables() { return {&v, &i, &p}; }

private:
  bool advance(const float *input, float *output);
  bool spike(float *spikes);
  bool fire(const float *voltages, float *spikes) const;
  void reset(const float *spikes);

  size_t size;
  llvm::StringRef shown;
  Tuning tuning;
  bool hasCurrent = false;
  bool spikesAtAll = false;
  // All are for each neuron, and named as in docs/nir.md.
  nir::Values a, b, g, h, leak, threshold, vReset;
  nir::Values drop; // What a spike subtracts.
  nir::Values i, v, u, p;
};

} // namespace snncc::identify
