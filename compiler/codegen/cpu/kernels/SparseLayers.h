// Code for a convolution's neurons that steps only the pixels in which something happens.
#pragma once

#include "compiler/codegen/cpu/kernels/Cells.h"

namespace snncc::cpu {

/// A block's first step takes every pixel, since the state does not say which are at rest.
void wakeAllPixels(const Buffers &buffers, snn::LayerOp layer);

/// Steps the pixels that an event reaches or that are not at rest, and lists their events.
void stepAwakePixels(const Buffers &buffers, Cells &cells, snn::LayerOp layer, Expr step);

} // namespace snncc::cpu
