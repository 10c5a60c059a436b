// The state of a warp, and the access to its registers that instructions are written with.
#pragma once

#include "tests/gpusim/machine/Lanes.h"
#include "tests/gpusim/machine/Paths.h"

namespace gpusim {

struct Block;
struct Instruction;

struct Warp {
  template <class T> LaneView<T> read(Register source) const {
    return {rows + source.row, source.negated};
  }

  /// Returns the lanes in which a predicate is true.
  LaneMask test(Register predicate) const {
    const Row &row = rows[predicate.row];
    LaneMask lanes = lanesWhere([&](int lane) { return row[lane] != 0; });
    return predicate.negated ? ~lanes : lanes;
  }

  /// Sets a register in `lanes` to `valueOf(lane)`, extended if the register is wider than T.
  /// To keep the loop free of branches, `valueOf` is called for every lane, whatever it holds.
  template <class T, class ValueOf> void write(Register target, LaneMask lanes, ValueOf valueOf) {
    Row low;
    if constexpr (sizeof(T) == 8) {
      Row high;
      for (int lane = 0; lane < kWarpSize; ++lane) {
        uint64_t bits = toBits<T>(valueOf(lane));
        low[lane] = uint32_t(bits);
        high[lane] = uint32_t(bits >> 32);
      }
      commit(target.row + 1, high, lanes);
    } else {
      for (int lane = 0; lane < kWarpSize; ++lane)
        low[lane] = uint32_t(toBits<T>(valueOf(lane)));
      if (target.bits == 64) [[unlikely]]
        commitExtension(target.row + 1, low, std::is_integral_v<T> && std::is_signed_v<T>, lanes);
    }
    commit(target.row, low, lanes);
  }

  /// Sets a register in `lanes` to one value.
  template <class T> void broadcast(Register target, LaneMask lanes, T value) {
    write<T>(target, lanes, [=](int) { return value; });
  }

  Row *rows = nullptr;
  Block *block = nullptr;
  int index = 0;
  /// The lanes that exist. The last warp lacks some if the block's size is no multiple of 32.
  LaneMask present = 0;

  ParkedPaths paths;
  const Instruction *instruction = nullptr; ///< This is running, or it ran last.
  bool atBarrier = false;

private:
  void commit(uint32_t row, const Row &values, LaneMask lanes) {
    if (lanes == kAllLanes)
      rows[row] = values;
    else
      commitSome(row, values, lanes);
  }

  void commitSome(uint32_t row, const Row &values, LaneMask lanes);
  void commitExtension(uint32_t row, const Row &low, bool isSigned, LaneMask lanes);
};

} // namespace gpusim
