// Checks a warp's access to memory and finds the bytes.
#pragma once

#include "tests/gpusim/machine/Memory.h"
#include "tests/gpusim/machine/RaceDetector.h"

namespace gpusim {

struct Warp;

/// An operand such as `[base+offset]`.
struct Address {
  Space space;
  Register base;
  int64_t offset;
};

struct Access {
  Address address;
  AccessKind kind;
  uint32_t bytes; ///< Each lane's size, which is also its alignment: a power of two up to 32.
  /// An instruction that takes generic addresses of only one space names it here.
  Space onlySpace = Space::Generic;
  bool isCached = false; ///< The access is an `ld.global.nc`.
};

using LanePointers = std::array<uint8_t *, kWarpSize>;

/// Gives each of `lanes` its bytes in host memory, and the other lanes some that are safe to read.
/// Throws a Fault for an access that is out of bounds, misaligned, a read of bytes never written,
/// or part of a race. The bytes of a write count as written from here on.
LanePointers locate(Warp &warp, const Access &access, LaneMask lanes);

} // namespace gpusim
