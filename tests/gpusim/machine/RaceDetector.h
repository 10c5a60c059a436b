// Finds races on shared memory from what orders the accesses, not from how they happened to
// interleave: one run finds a race whichever thread came first.
//
// An epoch is the time between two barriers of the whole block. Most accesses cannot race, as no
// byte of theirs is both written and otherwise touched in the epoch. A flag for each byte shows
// that cheaply, and they are only queued. Any other access brings the exact history of each word
// up to date, and is checked against it with vector clocks.
#pragma once

#include "tests/gpusim/machine/Lanes.h"

#include <vector>

namespace gpusim {

enum class AccessKind : uint8_t { Read, Write, Atomic };

class RaceDetector {
public:
  /// A warp's clock ticks whenever it synchronises.
  using Time = uint64_t;
  /// For each warp, the time before which its accesses are ordered before the holder's next one.
  using VectorClock = std::array<Time, kMaxWarps>;

  /// One instruction's access. Each lane's bytes are aligned to their size.
  struct WarpAccess {
    std::array<uint32_t, kWarpSize> offsets;
    LaneMask lanes;
    uint32_t bytes;
    int warp, line;
    AccessKind kind;
    Time time = 0; ///< `record` sets this.
  };

  /// The part of an access that some of its lanes make to one 4-byte word.
  struct Touch {
    Time time;
    LaneMask lanes;
    int line;
    uint8_t warp;
    uint8_t bytes; ///< A bit for each byte of the word.
    AccessKind kind;
  };

  struct Race {
    int lane;
    Touch earlier;
    int earlierLane;
  };

  /// Prepares for a block whose accesses are at offsets below `bytes`.
  void startBlock(size_t bytes);

  /// Records an access, or throws the Race that it is part of.
  void record(WarpAccess &access);

  /// Orders all that has happened in the block before all that follows.
  void synchronizeBlock();
  /// Does the same among some lanes of a warp.
  void synchronizeLanes(int warp, LaneMask lanes, bool isWholeWarp);
  /// Adds what a warp has done, and what it knows to be done, to the clock of a barrier.
  void release(int warp, VectorClock &barrier);
  /// Orders all that a barrier's clock covers before what a warp does next.
  void acquire(int warp, const VectorClock &barrier);

private:
  /// The touches of a word in one epoch that no later touch supersedes.
  struct History {
    uint64_t epoch = 0;
    std::vector<Touch> reads, writes;
  };

  struct WarpClocks {
    Time now = 0;
    VectorClock ofWarps{};
    /// [a][b] is the time before which lane b's accesses are ordered before lane a's next.
    std::array<std::array<Time, kWarpSize>, kWarpSize> ofLanes{};
  };

  /// Flags the bytes of an access, a `Chunk` at a time, and returns whether it might race.
  template <class Chunk> bool flagBytes(const WarpAccess &access);
  void addToHistories(const WarpAccess &access);
  void addToHistory(History &history, const Touch &touch);
  void checkAgainst(const std::vector<Touch> &earlierTouches, const Touch &touch) const;
  LaneMask unorderedLanes(const Touch &earlier, int warp, int lane) const;

  uint64_t epoch = 0;
  std::vector<uint8_t> flags;
  bool anyFlags = false;
  std::vector<WarpAccess> queue;
  std::vector<History> words;
  std::vector<WarpClocks> clocks = std::vector<WarpClocks>(kMaxWarps);
};

} // namespace gpusim
