// Which lanes of a warp are at which instruction.
#pragma once

#include "tests/gpusim/machine/Lanes.h"

#include <algorithm>
#include <vector>

namespace gpusim {

struct Path {
  uint32_t pc = 0;
  LaneMask lanes = 0;
  /// The path waits at a collective instruction until more lanes join it.
  bool blocked = false;
};

/// The paths of a diverged warp that are not running. The earliest runs first and paths at the
/// same instruction merge, which in code laid out for it reconverges as soon as possible.
class ParkedPaths {
public:
  /// The running path must be parked when it reaches or passes this instruction.
  uint32_t earliestPc() const { return earliest; }

  bool anyCanRun() const { return !std::ranges::all_of(paths, &Path::blocked); }
  bool empty() const { return paths.empty(); }

  void park(Path path) {
    if (!path.lanes)
      return;
    auto place = std::ranges::lower_bound(paths, path.pc, {}, &Path::pc);
    if (place != paths.end() && place->pc == path.pc)
      *place = {path.pc, place->lanes | path.lanes};
    else
      paths.insert(place, path);
    earliest = paths.front().pc;
  }

  /// Removes the path that is to run next: a blocked one only if all are.
  Path take() {
    auto next = std::ranges::find(paths, false, &Path::blocked);
    if (next == paths.end())
      next = paths.begin();
    Path path = *next;
    paths.erase(next);
    earliest = paths.empty() ? kNowhere : paths.front().pc;
    return path;
  }

private:
  static constexpr uint32_t kNowhere = UINT32_MAX;

  std::vector<Path> paths;
  uint32_t earliest = kNowhere;
};

} // namespace gpusim
