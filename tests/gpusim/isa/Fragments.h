// Which element of an mma's matrices each lane holds, by the formulas of the PTX ISA.
//
// Every matrix is cut into tiles of eight lines, a line being a row of A or C or a column of B.
// Four neighbouring lanes, a group, share a line, and each holds a run of neighbouring elements.
#pragma once

namespace gpusim {

struct Position {
  bool operator==(const Position &) const = default;

  int row, column;
};

/// D (m by n) = A (m by k) * B (k by n) + C, in the layout `.row.col`.
struct MmaShape {
  static constexpr int kN = 8;

  constexpr int elementsPerRegister() const { return 32 / elementBits; }
  constexpr int aRegisters() const { return m * k / elementsPerRegister() / 32; }
  constexpr int bRegisters() const { return k * kN / elementsPerRegister() / 32; }
  constexpr int cRegisters() const { return m * kN / 32; }

  /// A's registers go down the tiles first, then across.
  constexpr Position aPosition(int lane, int reg, int element) const {
    int tilesDown = m / 8;
    return {8 * (reg % tilesDown) + lane / 4, depth(lane, reg / tilesDown, element)};
  }

  constexpr Position bPosition(int lane, int reg, int element) const {
    return {depth(lane, reg, element), lane / 4};
  }

  /// This holds for C and D with 32-bit elements.
  constexpr Position cPosition(int lane, int reg) const {
    return {8 * (reg / 2) + lane / 4, 2 * (lane % 4) + reg % 2};
  }

  /// Returns the index along k of an element in the given tile along k.
  constexpr int depth(int lane, int tile, int element) const {
    return (4 * tile + lane % 4) * elementsPerRegister() + element;
  }

  int m, k;
  int elementBits; ///< This is the width of the elements of A and B.
};

} // namespace gpusim
