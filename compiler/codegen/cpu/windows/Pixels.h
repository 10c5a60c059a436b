// Code that treats a convolution's pixels according to whether they are awake. A pixel is awake if
// an event has reached it, or in a sparse layer, if its state would change without input.
#pragma once

#include "compiler/codegen/cpu/kernels/Cells.h"
#include "compiler/codegen/cpu/windows/Convolutions.h"

namespace snncc::cpu {

/// Must precede the first step of a block or a band, if the layer is sparse or quiet. A sparse
/// layer then takes every pixel, since the state does not say which are at rest.
void resetPixels(const Buffers &buffers, snn::LayerOp layer);

/// Steps the awake pixels of a sparse layer. If it has no bands, it also lists their events.
void stepAwakePixels(const Buffers &buffers, Cells &cells, const Convolution &convolution,
                     Expr step);

/// Steps all pixels of a quiet layer's band. Those that no event has reached seldom fire, so they
/// take a shorter step that assumes so, and are woken if it was wrong.
void stepQuietPixels(const Buffers &buffers, Cells &cells, const Convolution &convolution,
                     Expr step);

} // namespace snncc::cpu
