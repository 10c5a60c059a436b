// Runs the warps of one block.
#pragma once

namespace gpusim {

struct Block;

/// Runs each warp in turn as far as it can go, until all have exited. Throws an Error that names
/// the kernel, line, block and thread.
void runBlock(Block &block);

} // namespace gpusim
