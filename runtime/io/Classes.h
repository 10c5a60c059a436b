// How a readout becomes a class. Every command that takes a class goes by this rule.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace snncc::io {

/// The index of the first of the largest values. A readout has no class if it holds a NaN, or if
/// all its values are equal, as when no output neuron has fired.
std::optional<int64_t> classOf(std::span<const float> readout);

/// Text shows this number for a sample that has no class.
inline constexpr int64_t kNoClass = -1;

} // namespace snncc::io
