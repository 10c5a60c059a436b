#include "tests/gpusim/machine/Warp.h"

namespace gpusim {

void Warp::commitSome(uint32_t row, const Row &values, LaneMask lanes) {
  Row merged = rows[row];
  for (int lane = 0; lane < kWarpSize; ++lane) {
    uint32_t taken = -(lanes >> lane & 1);
    merged[lane] = (values[lane] & taken) | (merged[lane] & ~taken);
  }
  rows[row] = merged;
}

void Warp::commitExtension(uint32_t row, const Row &low, bool isSigned, LaneMask lanes) {
  Row high;
  for (int lane = 0; lane < kWarpSize; ++lane)
    high[lane] = isSigned ? int32_t(low[lane]) >> 31 : 0;
  commit(row, high, lanes);
}

} // namespace gpusim
