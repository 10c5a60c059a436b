// The order in which a frame's values are stored.
#pragma once

#include <cstdint>
#include <vector>

namespace snncc {

/// A permutation: where each value, counted in row-major order, lies in memory.
class Order {
public:
  /// Row-major itself.
  Order() = default;

  /// From `positionOf(index)`.
  Order(int64_t size, auto positionOf) {
    bool movesAny = false;
    for (int64_t index = 0; index < size; ++index) {
      positions.push_back(static_cast<int32_t>(positionOf(index)));
      movesAny |= positions.back() != index;
    }
    if (!movesAny)
      positions.clear();
  }

  /// For values that are [channel][pixel].
  static Order channelsLast(int64_t channels, int64_t pixels) {
    return {channels * pixels,
            [=](int64_t index) { return index % pixels * channels + index / pixels; }};
  }

  int64_t operator[](int64_t index) const { return positions.empty() ? index : positions[index]; }
  bool operator==(const Order &) const = default;
  bool isRowMajor() const { return positions.empty(); }
  /// Empty for row-major order.
  const std::vector<int32_t> &allPositions() const { return positions; }

  /// Moves each row of `values`, which has one for each index, to its position.
  std::vector<float> applyTo(const std::vector<float> &values, int64_t rowSize) const {
    std::vector<float> moved(values.size());
    for (size_t at = 0; at < values.size(); ++at)
      moved[(*this)[at / rowSize] * rowSize + at % rowSize] = values[at];
    return moved;
  }

private:
  std::vector<int32_t> positions;
};

} // namespace snncc
