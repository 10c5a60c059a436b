// Code for routed layers. Such a view or pool is computed from its input's side: each event moves
// to the one output that takes it, and zeros are never touched.
#pragma once

#include "compiler/codegen/cpu/Frames.h"

namespace snncc::cpu {

/// Whether the layer moves or adds up the spikes or counts of one frame, and takes each at most
/// once.
bool canBeRouted(snn::LayerOp layer);

/// Emits one step of a routed layer.
void routeEvents(const Buffers &buffers, snn::LayerOp layer, Expr step);

} // namespace snncc::cpu
