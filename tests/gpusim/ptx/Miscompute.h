// Makes an instruction wrong on purpose, for GPUSIM_MISCOMPUTE.
#pragma once

#include "tests/gpusim/machine/Kernel.h"

namespace gpusim {

/// Returns an action like `correct`, except that it corrupts its `results` and what it stores.
Action miscompute(Action correct, std::vector<Register> results, std::vector<Register> stored);

} // namespace gpusim
