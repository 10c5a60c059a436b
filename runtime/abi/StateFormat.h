// The bytes of a saved state. They are little-endian, and without gaps:
//
//     a StateHeader
//     for each sample: uint64 steps, uint64 steps of the readout, f64 summary[], f32 values[]
//     if events are pending: f32 input[]
//     optionally, if events have been taken: an EventHistory, which is 15 int64
//     the CRC-32 of all that
//
// Version 1 differs only in its signature, and in the order of the values within a frame.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace snncc::abi {

inline constexpr std::array kStateMagic{'S', 'N', 'N', 'S'};

/// Rises when a state gains something that older programs would misread.
inline constexpr uint32_t kStateFormatVersion = 2;

struct StateHeader {
  std::array<char, 4> magic;
  uint32_t version;
  uint64_t bytes;
  uint64_t signature;
  uint64_t samples;
  uint64_t reduction;
  int64_t stepNanoseconds;
  uint64_t lateEvents;
  uint64_t pendingEvents;
};
static_assert(sizeof(StateHeader) == 64 && std::endian::native == std::endian::little);

using StateChecksum = uint32_t;

} // namespace snncc::abi
