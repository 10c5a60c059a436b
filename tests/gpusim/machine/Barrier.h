// One of the sixteen barriers of a block.
#pragma once

#include "tests/gpusim/machine/RaceDetector.h"

#include <functional>

namespace gpusim {

struct Instruction;
struct Warp;

constexpr uint32_t kBarriersPerBlock = 16;

class Barrier {
public:
  /// The predicates of a `bar.red`, counted.
  struct Tally {
    uint32_t threads = 0, votes = 0;
  };

  struct Arrival {
    uint32_t expectedWarps;
    bool waits;
    /// Whether every warp must meet the others at this very instruction.
    bool isAligned;
    LaneMask votes = 0;
    /// `bar.red` has this called once all warps have arrived.
    std::function<void(Tally)> onRelease;
  };

  /// Registers a whole warp. The last to arrive releases those that wait.
  void arrive(Warp &warp, Arrival arrival);

  /// Forgets arrivals that nobody waited for.
  void reset();

private:
  void release(Warp &last);

  uint32_t expectedWarps = 0, arrivedWarps = 0;
  uint32_t waitingWarps = 0; // There is a bit for each warp.
  const Instruction *firstInstruction = nullptr;
  bool isAligned = false, isScattered = false;
  Tally tally;
  RaceDetector::VectorClock clock{};
  std::vector<std::function<void(Tally)>> reductions;
};

} // namespace gpusim
