// A layer of the general schedule that holds an integer product and its neurons. Each lane steps
// the four neurons whose sums it ends up with, so the sums never pass through memory.
//
// In a loop, that saves a launch for each step. A convolution's warp takes eight pixels through all
// the steps, so it loads its weights and works out its addresses once.
#pragma once

#include "compiler/codegen/gpu/kernels/Frames.h"

namespace snncc::gpu {

/// For a product that has a layer of its own, and the layer beside it that alone takes its result.
bool paysToJoin(snn::IntProductOp product, snn::LayerOp neurons);

/// Null if `layer`, which is not a product alone, has none.
snn::IntProductOp joinedProductOf(snn::LayerOp layer);

/// So many warps share so many samples.
struct JoinedShape {
  int64_t samples;
  int64_t warps;

  static JoinedShape of(snn::IntProductOp product);
};

/// `thread` counts through the warps that share the samples from `firstSample` on.
void runJoined(const Workspace &space, snn::IntProductOp product, Expr firstSample, Expr thread,
               Expr firstStep, Expr endStep);

} // namespace snncc::gpu
