// Code for sparse layers: a convolution whose neurons are stepped only in awake pixels. A pixel is
// awake if an event reaches it, or if its state would change without input.
#pragma once

#include "compiler/codegen/cpu/kernels/Cells.h"

namespace snncc::cpu {

/// A block's first step takes every pixel, since the state does not say which are at rest.
void wakeAllPixels(const Buffers &buffers, snn::LayerOp layer);

/// Steps the awake pixels, and lists their events.
void stepAwakePixels(const Buffers &buffers, Cells &cells, snn::LayerOp layer, Expr step);

} // namespace snncc::cpu
