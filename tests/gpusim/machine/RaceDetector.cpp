#include "tests/gpusim/machine/RaceDetector.h"

#include "tests/gpusim/machine/Memory.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace gpusim {
namespace {

using Touch = RaceDetector::Touch;

// Bounds the memory that a long epoch takes.
constexpr size_t kLongestQueue = 1 << 16;

void join(std::array<RaceDetector::Time, 32> &clock,
          const std::array<RaceDetector::Time, 32> &other) {
  std::ranges::transform(clock, other, clock.begin(), std::ranges::max);
}

// This copies field by field: copying a whole Touch that has just been stored stalls the processor.
void append(std::vector<Touch> &touches, const Touch &touch) {
  touches.emplace_back(touch.time, touch.lanes, touch.line, touch.warp, touch.bytes, touch.kind);
}

/// A write that raced with nothing supersedes all earlier touches of its bytes.
void forgetBytes(std::vector<Touch> &touches, uint8_t bytes) {
  for (Touch &touch : touches)
    touch.bytes &= ~bytes;
  std::erase_if(touches, [](const Touch &touch) { return !touch.bytes; });
}

/// Adds a read or an atomic, which supersedes the same lanes' earlier ones of the same bytes.
void remember(std::vector<Touch> &touches, const Touch &touch) {
  auto isAlike = [&](const Touch &other) {
    return other.warp == touch.warp && other.bytes == touch.bytes && other.kind == touch.kind;
  };
  bool anyEmptied = false;
  for (Touch &other : touches | std::views::reverse) {
    if (!isAlike(other))
      continue;
    if (other.time == touch.time) {
      other.lanes |= touch.lanes;
      return;
    }
    other.lanes &= ~touch.lanes;
    anyEmptied |= !other.lanes;
  }
  if (anyEmptied)
    std::erase_if(touches, [](const Touch &other) { return !other.lanes; });
  append(touches, touch);
}

} // namespace

// Clocks carry on from the last block: what they knew then covers nothing that happens now.
void RaceDetector::startBlock(size_t bytes) {
  synchronizeBlock();
  flags.resize(bytes);
  words.resize(std::max(words.size(), (bytes + 3) / 4));
}

void RaceDetector::synchronizeBlock() {
  ++epoch;
  queue.clear();
  if (std::exchange(anyFlags, false))
    std::ranges::fill(flags, uint8_t{0});
}

template <class Chunk> bool RaceDetector::flagBytes(const WarpAccess &access) {
  constexpr auto kRead = Chunk(0x0101010101010101), kWritten = Chunk(kRead << 1);
  bool isRead = access.kind == AccessKind::Read;
  Chunk mark = isRead ? kRead : kWritten, seen = 0;
  for (uint32_t start = 0; start < access.bytes; start += sizeof(Chunk)) {
    forEachBit(access.lanes, [&, first = flags.data() + start](int lane) {
      uint8_t *place = first + access.offsets[lane];
      auto old = loadAs<Chunk>(place);
      seen |= old;
      storeAs(place, Chunk(old | mark));
    });
  }
  anyFlags = true;
  return isRead ? seen & kWritten : seen;
}

void RaceDetector::record(WarpAccess &access) {
  access.time = clocks[access.warp].now;
  bool mightRace = access.bytes == 1   ? flagBytes<uint8_t>(access)
                   : access.bytes == 2 ? flagBytes<uint16_t>(access)
                   : access.bytes == 4 ? flagBytes<uint32_t>(access)
                                       : flagBytes<uint64_t>(access);
  queue.push_back(access);
  if (!mightRace && queue.size() < kLongestQueue)
    return;
  for (const WarpAccess &queued : queue)
    addToHistories(queued);
  queue.clear();
}

void RaceDetector::addToHistories(const WarpAccess &access) {
  for (LaneMask left = access.lanes; left;) {
    // Neighbours that read one address share a touch. Writers race with each other.
    uint32_t offset = access.offsets[firstLane(left)];
    LaneMask group = 0;
    do {
      group |= left & -left;
      left &= left - 1;
    } while (left && access.kind != AccessKind::Write && access.offsets[firstLane(left)] == offset);

    auto bytes = uint8_t(((1U << std::min(access.bytes, 4U)) - 1) << offset % 4);
    for (uint32_t start = offset; start < offset + access.bytes; start += 4)
      addToHistory(words[start / 4],
                   {access.time, group, access.line, uint8_t(access.warp), bytes, access.kind});
  }
}

void RaceDetector::addToHistory(History &history, const Touch &touch) {
  if (history.epoch != epoch) {
    history.epoch = epoch;
    history.reads.clear();
    history.writes.clear();
  }
  checkAgainst(history.writes, touch);
  if (touch.kind != AccessKind::Read)
    checkAgainst(history.reads, touch);

  if (touch.kind == AccessKind::Write) {
    forgetBytes(history.reads, touch.bytes);
    forgetBytes(history.writes, touch.bytes);
    append(history.writes, touch);
  } else {
    remember(touch.kind == AccessKind::Read ? history.reads : history.writes, touch);
  }
}

void RaceDetector::checkAgainst(const std::vector<Touch> &earlierTouches,
                                const Touch &touch) const {
  for (const Touch &earlier : earlierTouches) {
    bool bothAtomic = earlier.kind == AccessKind::Atomic && touch.kind == AccessKind::Atomic;
    if (bothAtomic || !(earlier.bytes & touch.bytes) ||
        earlier.time < clocks[touch.warp].ofWarps[earlier.warp])
      continue;
    forEachBit(touch.lanes, [&](int lane) {
      if (LaneMask rivals = unorderedLanes(earlier, touch.warp, lane))
        throw Race{lane, earlier, firstLane(rivals)};
    });
  }
}

LaneMask RaceDetector::unorderedLanes(const Touch &earlier, int warp, int lane) const {
  if (earlier.warp != warp)
    return earlier.lanes;
  LaneMask unordered = 0;
  forEachBit(earlier.lanes & ~laneBit(lane), [&](int other) {
    if (earlier.time >= clocks[warp].ofLanes[lane][other])
      unordered |= laneBit(other);
  });
  return unordered;
}

void RaceDetector::synchronizeLanes(int warp, LaneMask lanes, bool isWholeWarp) {
  WarpClocks &own = clocks[warp];
  ++own.now;
  if (isWholeWarp) {
    own.ofWarps[warp] = own.now;
    return;
  }
  std::array<Time, kWarpSize> known{};
  forEachBit(lanes, [&](int lane) {
    join(known, own.ofLanes[lane]);
    known[lane] = own.now;
  });
  forEachBit(lanes, [&](int lane) { own.ofLanes[lane] = known; });
}

void RaceDetector::release(int warp, VectorClock &barrier) {
  join(barrier, clocks[warp].ofWarps);
  barrier[warp] = ++clocks[warp].now;
}

void RaceDetector::acquire(int warp, const VectorClock &barrier) {
  join(clocks[warp].ofWarps, barrier);
}

} // namespace gpusim
