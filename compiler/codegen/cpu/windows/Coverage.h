// Code that finds how much of a step's input a single sum of a convolution sees.
#pragma once

#include "compiler/codegen/cpu/kernels/Events.h"
#include "compiler/codegen/cpu/windows/Stamps.h"

namespace snncc::cpu {

/// Returns whether the counts in any window add up to more than `limit`, an i32. `anchored` is
/// working memory for the total count anchored at each position of the image (see Stamps.h).
Expr anyWindowExceeds(const Stamps &stamps, const Band &band, const Events &events,
                      const Array &anchored, Expr limit);

} // namespace snncc::cpu
