// Orders a kernel's instructions so that running the earliest path first reconverges a warp.
#pragma once

#include "tests/gpusim/machine/Kernel.h"

namespace gpusim {

/// Reorders `code` so that every edge leads forwards, each loop is contiguous, and the only way
/// back is a jump added at the end of each loop. Lanes then wait for each other at every join, at
/// the end of every iteration and after every loop, however the compiler laid the blocks out.
std::vector<Instruction> layOutForReconvergence(std::vector<Instruction> code);

} // namespace gpusim
