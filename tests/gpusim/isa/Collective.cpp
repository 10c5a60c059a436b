// Barriers, and the instructions by which the lanes of a warp exchange values.
#include "tests/gpusim/isa/InstructionSet.h"
#include "tests/gpusim/isa/Lanewise.h"
#include "tests/gpusim/machine/Block.h"

namespace gpusim {
namespace {

constexpr Type kWord = typeOf<uint32_t>();
constexpr Type kPredicate = typeOf<bool>();

/// Emits an action that runs once for each team: the lanes that give the same member mask.
/// The mask is the instruction's last operand.
template <class TeamAction> void emitForTeams(Decoder &d, TeamAction action) {
  Register members = d.source(kWord);
  d.makeCollective(members);
  d.emit([=](Warp &warp, LaneMask lanes) {
    const Row masks = warp.rows[members.row]; // The action may overwrite the original.
    while (lanes) {
      int first = firstLane(lanes);
      LaneMask team = lanes & lanesWhere([&](int lane) { return masks[lane] == masks[first]; });
      if (LaneMask odd = team ^ (masks[first] & warp.present))
        throw Fault(Result::LaunchFailed, firstLane(odd), "the member mask ", Hex{masks[first]},
                    " is given by other lanes than it names: ", Hex{team});
      action(warp, team);
      lanes &= ~team;
    }
  });
}

/// shfl and vote also have an old form without a mask, for whichever lanes happen to be there.
template <class TeamAction> void emitWithOptionalSync(Decoder &d, TeamAction action) {
  if (d.accept("sync")) {
    d.require(Ptx{60});
    return emitForTeams(d, action);
  }
  if (d.header.target >= Sm{70} && d.header.version >= Ptx{64})
    invalidPtx("requires .sync on sm_70 and higher from .version 6.4");
  d.emit(action);
}

enum class ShuffleMode : uint8_t { Up, Down, Butterfly, Index };

/// Returns the lane that `lane` reads, or -1 if that is outside its segment of the warp.
int shuffleSource(ShuffleMode mode, int lane, uint32_t b, uint32_t c) {
  int distance = int(b & 31), segmentMask = int(c >> 8 & 31);
  int segmentStart = lane & segmentMask, bound = segmentStart | (int(c & 31) & ~segmentMask);
  if (mode == ShuffleMode::Up)
    return lane - distance >= bound ? lane - distance : -1;
  int source = mode == ShuffleMode::Down        ? lane + distance
               : mode == ShuffleMode::Butterfly ? lane ^ distance
                                                : segmentStart | (distance & ~segmentMask);
  return source <= bound ? source : -1;
}

void decodeShfl(Decoder &d) {
  std::string_view name = d.expect("up down bfly idx");
  ShuffleMode mode = name == "up"     ? ShuffleMode::Up
                     : name == "down" ? ShuffleMode::Down
                     : name == "bfly" ? ShuffleMode::Butterfly
                                      : ShuffleMode::Index;
  Register target = d.destination(d.type("b32"));
  std::optional<Register> inRange = d.secondDestination();
  Register a = d.source(kWord), b = d.source(kWord), c = d.source(kWord);
  emitWithOptionalSync(d, [=](Warp &warp, LaneMask team) {
    std::array<int, kWarpSize> sources;
    for (int lane = 0; lane < kWarpSize; ++lane)
      sources[lane] = shuffleSource(mode, lane, warp.rows[b.row][lane], warp.rows[c.row][lane]);
    auto values = warp.read<uint32_t>(a);
    warp.write<uint32_t>(target, team, [&](int lane) {
      int source = sources[lane] < 0 ? lane : sources[lane];
      uint32_t value = values[source];
      return team & laneBit(source) ? value : kPoison;
    });
    if (inRange)
      warp.write<bool>(*inRange, team, [&](int lane) { return sources[lane] >= 0; });
  });
}

void decodeVote(Decoder &d) {
  std::string_view mode = d.expect("all any uni ballot");
  bool isBallot = mode == "ballot";
  Register target = d.destination(d.type(isBallot ? "b32" : "pred"));
  Register predicate = d.source(kPredicate);
  bool ifNone = mode == "uni", ifSome = mode == "any";
  emitWithOptionalSync(d, [=](Warp &warp, LaneMask team) {
    LaneMask votes = warp.test(predicate) & team;
    if (isBallot)
      warp.broadcast(target, team, votes);
    else
      warp.broadcast(target, team, votes == team || (votes ? ifSome : ifNone));
  });
}

void decodeActivemask(Decoder &d) {
  d.require(Ptx{62});
  d.emit([target = d.destination(d.type("b32"))](Warp &warp, LaneMask lanes) {
    warp.broadcast(target, lanes, lanes);
  });
}

template <class T, class Combine> void emitReduction(Decoder &d, Combine combine) {
  Register target = d.destination(typeOf<T>()), source = d.source(typeOf<T>());
  emitForTeams(d, [=](Warp &warp, LaneMask team) {
    auto values = warp.read<T>(source);
    T result = values[firstLane(team)];
    forEachBit(team & (team - 1), [&](int lane) { result = combine(result, values[lane]); });
    warp.broadcast(target, team, result);
  });
}

void decodeRedux(Decoder &d) {
  d.require(Sm{80}, Ptx{70});
  d.expect("sync");
  std::string_view operation = d.expect("add min max and or xor");
  bool isOrdering = operation == "min" || operation == "max";
  Type type = d.type(isOrdering || operation == "add" ? "u32 s32" : "b32");
  if (isOrdering)
    dispatch<uint32_t, int32_t>(type, [&]<class T>(T) {
      emitReduction<T>(d,
                       [isMin = operation == "min"](T a, T b) { return (a < b) == isMin ? a : b; });
    });
  else if (operation == "add")
    emitReduction<uint32_t>(d, std::plus());
  else if (operation == "and")
    emitReduction<uint32_t>(d, std::bit_and());
  else if (operation == "or")
    emitReduction<uint32_t>(d, std::bit_or());
  else
    emitReduction<uint32_t>(d, std::bit_xor());
}

void decodeWarpBarrier(Decoder &d) {
  d.require(Ptx{60});
  d.expect("sync");
  emitForTeams(d, [](Warp &warp, LaneMask team) {
    warp.block->races.synchronizeLanes(warp.index, team, team == warp.present);
  });
}

/// The operands that name a barrier and say how many threads meet at it.
struct BarrierOperands {
  Barrier &barrier(const Warp &warp) const {
    uint32_t index = uniformValue(warp, number);
    if (index >= kBarriersPerBlock)
      throw Fault(Result::LaunchFailed, 0, "there is no barrier ", index);
    return warp.block->barriers[index];
  }

  uint32_t expectedWarps(const Warp &warp) const {
    if (!threads)
      return warp.block->warps.size();
    uint32_t count = uniformValue(warp, *threads);
    if (!count || count % kWarpSize)
      throw Fault(Result::LaunchFailed, 0, count, " threads are not a whole number of warps");
    return count / kWarpSize;
  }

  static uint32_t uniformValue(const Warp &warp, Register operand) {
    auto values = warp.read<uint32_t>(operand);
    if (LaneMask odd =
            warp.present & lanesWhere([&](int lane) { return values[lane] != values[0]; }))
      throw Fault(Result::LaunchFailed, firstLane(odd), "the warp disagrees about the barrier");
    return values[0];
  }

  Register number;
  std::optional<Register> threads;
};

BarrierOperands takeBarrierOperands(Decoder &d, bool hasThreadCount) {
  return {d.source(kWord), hasThreadCount ? std::optional(d.source(kWord)) : std::nullopt};
}

void decodeBarrierReduction(Decoder &d, bool isAligned) {
  std::string_view operation = d.expect("popc and or");
  bool counts = operation == "popc", needsAll = operation == "and";
  Register target = d.destination(d.type(counts ? "u32" : "pred"));
  BarrierOperands operands = takeBarrierOperands(d, d.operandsLeft() > 2);
  d.emit([=, predicate = d.source(kPredicate)](Warp &warp, LaneMask lanes) {
    auto writeResult = [=, &warp](Barrier::Tally tally) {
      if (counts)
        warp.broadcast(target, lanes, tally.votes);
      else
        warp.broadcast(target, lanes, needsAll ? tally.votes == tally.threads : tally.votes > 0);
    };
    operands.barrier(warp).arrive(warp, {.expectedWarps = operands.expectedWarps(warp),
                                         .waits = true,
                                         .isAligned = isAligned && !operands.threads,
                                         .votes = warp.test(predicate) & lanes,
                                         .onRelease = writeResult});
  });
}

// With a count of threads, warps may meet at different instructions, as producers and consumers do.
void decodeBarrier(Decoder &d) {
  bool isAligned = true;
  if (d.mnemonic() == "barrier") {
    d.require(Ptx{60});
    isAligned = d.accept("aligned") || d.header.target < Sm{70};
  } else if (d.accept("warp")) {
    return decodeWarpBarrier(d);
  }
  if (d.accept("cta"))
    d.require(Ptx{78});
  d.makeCollective(d.builder.constant(kAllLanes));

  std::string_view kind = d.expect("sync arrive red");
  if (kind == "red")
    return decodeBarrierReduction(d, isAligned);
  bool waits = kind == "sync";
  BarrierOperands operands = takeBarrierOperands(d, !waits || d.operandsLeft() > 1);
  d.emit([=](Warp &warp, LaneMask) {
    operands.barrier(warp).arrive(warp, {.expectedWarps = operands.expectedWarps(warp),
                                         .waits = waits,
                                         .isAligned = isAligned && !operands.threads});
  });
}

constexpr Opcode kOpcodes[] = {
    {"bar", decodeBarrier}, {"barrier", decodeBarrier},       {"shfl", decodeShfl},
    {"vote", decodeVote},   {"activemask", decodeActivemask}, {"redux", decodeRedux},
};

} // namespace

std::span<const Opcode> collectiveOpcodes() { return kOpcodes; }

} // namespace gpusim
