// A layer of NIR's neurons that steps all of them at once, and changes its conventions cheaply.
#pragma once

#include "compiler/import/nir/Discretise.h"

namespace snncc::identify {

/// The numbers and rules that a node's conventions result in. Arrays are interned, so tunings that
/// compute the same compare equal.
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
  /// The layer gives its output, unless `shown` names the state variable "v" or "i".
  Population(size_t size, llvm::StringRef shown) : size(size), shown(shown) {}

  /// Resets the state to what it is before the first step.
  void start(const Tuning &chosen);

  /// Returns false if a neuron fires more often than a count can hold.
  bool step(const float *input, float *output);

  /// Returns all that it keeps from step to step, the voltages first.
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
  // Each has a value for each neuron, and is named as in docs/nir.md.
  nir::Values a, b, g, h, leak, threshold, vReset;
  nir::Values drop; // What a spike subtracts.
  nir::Values i, v, u, p;
};

} // namespace snncc::identify
