// Turns a sample's output into the numbers that a file holds.
#pragma once

#include <span>
#include <vector>

namespace snncc::reference {

enum class Readout { Steps, Sum, Mean, Max, Last };

/// `sequence` is [steps][frameSize], with at least one step. `Steps` keeps that shape, and the
/// others give one frame. Each value is rounded once, and every NaN is 0x7fc00000.
std::vector<float> readOut(std::span<const double> sequence, size_t frameSize, Readout readout);

} // namespace snncc::reference
