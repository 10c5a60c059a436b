// Counts the weights that are not zero, for statistics.
#pragma once

#include "runtime/model/Weights.h"

namespace snncc::runtime {

/// Holds the counts for one of the descriptor's connections, and owns what the C struct points to.
class Synapses : public snncc_synapses {
public:
  Synapses(const Program &program, size_t index, const Weights &weights);
  Synapses(const Synapses &) = delete;

private:
  std::vector<uint32_t> reached;
};

} // namespace snncc::runtime
