#include "tests/gpusim/ptx/Miscompute.h"

#include "tests/gpusim/machine/Warp.h"

namespace gpusim {
namespace {

// Changes every byte of an integer and the exponent of any float. It is added, because flipped
// bits would flip back when a loop accumulates into one register.
constexpr uint32_t kError = 0x3f013f01;

void disturb(Warp &warp, const std::vector<Register> &registers, LaneMask lanes, uint32_t error) {
  for (Register target : registers) {
    Row *rows = warp.rows + target.row;
    forEachBit(lanes, [&](int lane) {
      rows[0][lane] = target.bits == 1 ? ~rows[0][lane] : rows[0][lane] + error;
      if (target.bits == 64)
        rows[1][lane] += error;
    });
  }
}

} // namespace

Action miscompute(Action correct, std::vector<Register> results, std::vector<Register> stored) {
  return [correct = std::move(correct), results = std::move(results),
          stored = std::move(stored)](Warp &warp, LaneMask lanes) {
    disturb(warp, stored, lanes, kError);
    correct(warp, lanes);
    disturb(warp, stored, lanes, -kError);
    disturb(warp, results, lanes, kError);
  };
}

} // namespace gpusim
