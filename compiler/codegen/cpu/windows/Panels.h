// Code that computes a band of a convolution from its outputs' side. Each pixel's sums stay in
// registers while it goes through its window, and one panel of weights serves the whole band.
#pragma once

#include "compiler/codegen/cpu/kernels/Events.h"
#include "compiler/codegen/cpu/windows/Stamps.h"

namespace snncc::cpu {

/// Overwrites the image with the exact sums: as f32 if they may overflow, and otherwise as i32.
/// `events` are the first entries of the image's
/// own list.
void gatherEvents(const Buffers &buffers, const Stamps &stamps, const Band &band,
                  const FrameRow &input, const Events &events);

/// Overwrites the image with the sums of reals, several pixels at a time.
void gatherReals(const Buffers &buffers, const Stamps &stamps, const Band &band,
                 const FrameRow &input);

} // namespace snncc::cpu
