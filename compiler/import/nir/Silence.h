// Finds layers whose input is too weak for them, which the wrong conventions often cause.
#pragma once

#include "dialect/Ops.h"

namespace snncc::nir {

/// Whether a layer of spiking neurons stays below its thresholds even if every synapse that helps
/// has a spike at every step. False wherever that cannot be told, as for real input.
bool staysBelowThreshold(snn::NeuronOpInterface neuron);

} // namespace snncc::nir
