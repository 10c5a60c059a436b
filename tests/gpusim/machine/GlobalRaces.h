// Finds races on global memory. Blocks run one after another here, so such a race would otherwise
// give the same result in every run. Within a launch, only a barrier of a whole block orders
// accesses, and only that block's.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>

namespace gpusim {

/// An object lasts for one launch.
class GlobalRaces {
public:
  /// A `CachedRead` is `ld.global.nc`, which is sound only for bytes that the launch never writes.
  enum Kind : uint8_t { Read, CachedRead, Write, Atomic, Kinds };

  struct Race {
    Kind earlierKind;
    int earlierLine;
  };

  void startBlock() { blockStart = ++epoch; }
  void synchronizeBlock() { ++epoch; }

  /// Records a thread's access, which is aligned to its size, or gives the race that it is part of.
  std::optional<Race> record(Kind kind, uint64_t address, uint32_t bytes, int thread, int line) {
    Page &page = pages[address / kPageBytes];
    for (uint32_t byte = 0; byte < bytes; ++byte) {
      Touches &touches = page[address % kPageBytes + byte];
      for (const Kind earlier : {Read, CachedRead, Write, Atomic})
        if (races(earlier, touches[earlier], kind, thread))
          return Race{earlier, touches[earlier].line};
      remember(touches[kind], thread, line);
    }
    return std::nullopt;
  }

private:
  static constexpr uint64_t kPageBytes = 128;
  static constexpr int kSeveralThreads = -1;

  /// The access of one kind to a byte that later accesses are most likely to race with.
  struct Touch {
    uint32_t epoch = 0; ///< Zero means that there has been no such access.
    int thread = 0;
    int line = 0;
  };
  using Touches = std::array<Touch, Kinds>;
  using Page = std::array<Touches, kPageBytes>;

  static bool writes(Kind kind) { return kind == Write || kind == Atomic; }

  bool races(Kind earlier, const Touch &touch, Kind later, int thread) const {
    if (!touch.epoch || (!writes(earlier) && !writes(later)) ||
        (earlier == Atomic && later == Atomic))
      return false;
    return earlier == CachedRead || later == CachedRead || touch.epoch < blockStart ||
           (touch.epoch == epoch && touch.thread != thread);
  }

  void remember(Touch &touch, int thread, int line) const {
    if (touch.epoch == epoch)
      touch.thread = touch.thread == thread ? thread : kSeveralThreads;
    else if (!touch.epoch || touch.epoch >= blockStart)
      touch = {epoch, thread, line};
  }

  /// Counts the blocks and their barriers.
  uint32_t epoch = 0;
  uint32_t blockStart = 0;
  std::unordered_map<uint64_t, Page> pages;
};

} // namespace gpusim
