// Counts the weights that are not zero, for statistics.
#pragma once

#include "runtime/core/Weights.h"

namespace snncc::core {

/// Those of one of the descriptor's connections, with all that they point to.
class Synapses : public snncc_synapses {
public:
  Synapses(const Program &program, size_t index, const Weights &weights);
  Synapses(const Synapses &) = delete;

private:
  std::vector<uint32_t> reached;
};

} // namespace snncc::core
