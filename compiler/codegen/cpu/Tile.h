// The units in which the CPU's code takes neurons.
#pragma once

#include "compiler/code/Code.h"

namespace snncc::cpu {

/// The number of neurons in a vector. Eight spikes make a byte of a mask. LLVM splits the vector
/// where registers are narrower.
inline constexpr int64_t kLanes = 8;

/// The number of spikes in a word of a mask. Frames are padded to whole words.
inline constexpr int64_t kWordBits = 64;

/// Neurons that are computed together, as a few vectors.
struct Tile {
  Expr index;
  int64_t width;

  int64_t vectors() const { return width / kLanes; }
  Expr firstNeuronOf(int64_t vector) const { return index * width + vector * kLanes; }
};

} // namespace snncc::cpu
