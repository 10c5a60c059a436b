// The lanes of a warp, and how a register holds a value for each of them.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpusim {

constexpr int kWarpSize = 32;
constexpr int kMaxWarps = 32;

using LaneMask = uint32_t;
constexpr LaneMask kAllLanes = ~LaneMask{0};

constexpr LaneMask laneBit(int lane) { return LaneMask{1} << lane; }
constexpr int firstLane(LaneMask lanes) { return std::countr_zero(lanes); }

/// Calls `visit` with the index of each set bit, lowest first.
template <class Visit> void forEachBit(uint32_t mask, Visit visit) {
  for (; mask; mask &= mask - 1)
    visit(std::countr_zero(mask));
}

/// Returns the lanes for which `holds` is true. It is asked of every lane, so that the loop
/// vectorises.
template <class Predicate> LaneMask lanesWhere(Predicate holds) {
  LaneMask lanes = 0;
  for (int lane = 0; lane < kWarpSize; ++lane)
    lanes |= holds(lane) ? laneBit(lane) : 0;
  return lanes;
}

/// 32 bits for each lane. A narrower value lies in the low bits and a predicate is 0 or all ones.
/// A 64-bit register is two rows, the low halves first.
struct alignas(64) Row : std::array<uint32_t, kWarpSize> {};

/// What a register holds before it is written, and what an undefined shuffle gives.
constexpr uint32_t kPoison = 0xdeadbeef;

/// An operand. Immediates and special registers have rows like any register.
struct Register {
  uint32_t row = 0;
  uint8_t bits = 0;     ///< The declared width, which is 1 for a predicate.
  bool negated = false; ///< The operand is a predicate written `!p`.
};

template <size_t Bytes>
using UnsignedOfSize = std::conditional_t<
    Bytes == 1, uint8_t,
    std::conditional_t<Bytes == 2, uint16_t, std::conditional_t<Bytes == 4, uint32_t, uint64_t>>>;

template <class T> uint64_t toBits(T value) {
  if constexpr (std::is_same_v<T, bool>)
    return value ? ~uint64_t{0} : 0;
  else if constexpr (std::is_integral_v<T>)
    return static_cast<uint64_t>(value);
  else
    return std::bit_cast<UnsignedOfSize<sizeof(T)>>(value);
}

template <class T> T fromBits(uint64_t bits) {
  return std::bit_cast<T>(static_cast<UnsignedOfSize<sizeof(T)>>(bits));
}

/// A register's lanes, read as values of type T.
template <class T> struct LaneView {
  T operator[](int lane) const {
    if constexpr (std::is_same_v<T, bool>)
      return (rows[0][lane] != 0) != negated;
    else if constexpr (sizeof(T) == 8)
      return fromBits<T>(rows[0][lane] | uint64_t{rows[1][lane]} << 32);
    else
      return fromBits<T>(rows[0][lane]);
  }

  const Row *rows;
  bool negated;
};

} // namespace gpusim
