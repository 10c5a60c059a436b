// Moves a sample's state between the form in which some kernels keep it and the one that is the
// same for all: a float for each value, in the order that the descriptor's state parts give.
#pragma once

#include "runtime/abi/descriptor_generated.h"

#include <span>

namespace snncc::core {

using StatePlaces = flatbuffers::Vector<const abi::StatePlace *>;

/// Every NaN comes out with the same bits.
void gatherState(const abi::Descriptor &descriptor, const StatePlaces &places, const uint8_t *state,
                 std::span<float> values);

/// The spikes, counts and cursors in `state` must be zero, as they are before a first step.
void scatterState(const abi::Descriptor &descriptor, const StatePlaces &places,
                  std::span<const float> values, uint8_t *state);

} // namespace snncc::core
