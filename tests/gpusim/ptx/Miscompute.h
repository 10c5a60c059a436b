// Makes an instruction wrong on purpose, for GPUSIM_MISCOMPUTE.
#pragma once

#include "tests/gpusim/machine/Kernel.h"

namespace gpusim {

/// An action like `correct`, but for wrong values in its `results` and in what it stores.
Action miscompute(Action correct, std::vector<Register> results, std::vector<Register> stored);

} // namespace gpusim
