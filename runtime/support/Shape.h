// The sizes of an array, and a stretch along one of its axes.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace snncc {

using Shape = std::vector<int64_t>;

/// The caller must know that the product does not overflow.
inline int64_t elementCount(std::span<const int64_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

/// Some consecutive samples, steps or values.
struct Range {
  int64_t first = 0;
  int64_t count = 0;

  int64_t end() const { return first + count; }
};

/// Cuts 0 to `total` into ranges of `size`, of which the last may be shorter.
void forEachRange(int64_t total, int64_t size, auto visit) {
  for (int64_t first = 0; first < total; first += size)
    visit(Range{first, std::min(size, total - first)});
}

} // namespace snncc
