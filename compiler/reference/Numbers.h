// The interpreter's numbers, and the rules that hold wherever processors differ.
//
// `Real` is float for the exact arithmetic, and double otherwise. Spikes and counts are held as
// Reals too, which is exact: they stay far below 2^24.
#pragma once

#include "mlir/IR/Value.h"
#include "llvm/ADT/DenseMap.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace snncc::reference {

/// A tensor, a frame or a sequence, in C order.
template <typename Real> using Values = std::vector<Real>;

template <typename Real> using ValueTable = llvm::DenseMap<mlir::Value, Values<Real>>;

template <typename Real> Real maximum(Real a, Real b) { return a > b ? a : b; }
template <typename Real> Real minimum(Real a, Real b) { return a < b ? a : b; }

/// One step of a maximum over many values, which starts at -inf. It propagates NaNs.
template <typename Real> Real largestWith(Real soFar, Real x) {
  return x > soFar || std::isnan(x) ? x : soFar;
}

/// Rounds towards zero and saturates. A NaN gives 0.
inline int32_t toInt32(double x) {
  return std::isnan(x) ? 0 : static_cast<int32_t>(std::clamp<double>(x, INT32_MIN, INT32_MAX));
}

/// Flushes a tiny value to zero, as is done to state between steps.
template <typename Real> Real flushed(Real x) { return std::abs(x) < 0x1p-100 ? 0 : x; }

} // namespace snncc::reference
