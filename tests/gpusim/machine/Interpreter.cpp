#include "tests/gpusim/machine/Interpreter.h"

#include "tests/gpusim/Error.h"
#include "tests/gpusim/machine/Block.h"

namespace gpusim {
namespace {

/// Returns the lanes that a collective instruction names but that are not among those that execute
/// it.
LaneMask missingMembers(const Warp &warp, const Instruction &instruction, LaneMask lanes) {
  auto members = warp.read<LaneMask>(instruction.selector);
  LaneMask named = 0;
  for (int lane = 0; lane < kWarpSize; ++lane)
    named |= members[lane] & -(lanes >> lane & 1);
  return named & warp.present & ~lanes;
}

void branchByTable(Warp &warp, const Instruction &instruction, LaneMask lanes) {
  auto indices = warp.read<uint32_t>(instruction.selector);
  forEachBit(lanes, [&](int lane) {
    if (indices[lane] >= instruction.targets.size())
      throw Fault(Result::LaunchFailed, lane, "index ", indices[lane], " is beyond the ",
                  instruction.targets.size(), " branch targets");
    warp.paths.park({instruction.targets[indices[lane]], laneBit(lane)});
  });
}

/// Runs a path until it exits, waits, or must let another path catch up. Returns what is left.
Path runPath(Warp &warp, Path path) {
  const Instruction *code = warp.block->kernel.code.data();
  path.blocked = false;
  do {
    const Instruction &instruction = code[path.pc];
    warp.instruction = &instruction;
    LaneMask lanes = instruction.guard ? path.lanes & warp.test(*instruction.guard) : path.lanes;

    if (instruction.flow == Flow::Collective) {
      if (LaneMask missing = missingMembers(warp, instruction, lanes)) {
        if (!warp.paths.anyCanRun())
          throw Fault(Result::LaunchFailed, firstLane(missing),
                      "not all threads reach this instruction: lanes ", Hex{lanes},
                      " of the warp wait in vain for lanes ", Hex{missing});
        return {path.pc, path.lanes, /*blocked=*/true};
      }
    }
    if (instruction.opcode) {
      ++instruction.opcode->second;
      ++warp.block->effort.instructions;
    }
    path.pc = instruction.next;
    if (!lanes)
      continue;

    instruction.hasRun = true;
    if (instruction.action)
      instruction.action(warp, lanes);
    if (instruction.flow == Flow::Branch && lanes == path.lanes) {
      path.pc = instruction.targets.front();
    } else if (instruction.flow >= Flow::Branch) {
      path.lanes &= ~lanes;
      if (instruction.flow == Flow::Branch)
        warp.paths.park({instruction.targets.front(), lanes});
      else if (instruction.flow == Flow::Table)
        branchByTable(warp, instruction, lanes);
    }
  } while (path.lanes && path.pc < warp.paths.earliestPc() && !warp.atBarrier);
  return path;
}

bool canRun(const Warp &warp) { return !warp.atBarrier && !warp.paths.empty(); }

[[noreturn]] void throwLocated(const Warp &warp, const Fault &fault) {
  const Block &block = *warp.block;
  const Instruction &instruction = *warp.instruction;
  throw Error(fault.result, "kernel ", block.kernel.name, ", line ", instruction.line,
              instruction.opcode ? concat(" (", instruction.opcode->first, ")") : "", ", block ",
              toString(block.index), ", thread ",
              toString(block.threadIndex(warp.index, fault.lane)), ": ", fault.what());
}

void runWarp(Warp &warp) {
  try {
    while (canRun(warp))
      warp.paths.park(runPath(warp, warp.paths.take()));
  } catch (const Fault &fault) {
    throwLocated(warp, fault);
  }
}

} // namespace

void runBlock(Block &block) {
  while (std::ranges::any_of(block.warps, canRun))
    std::ranges::for_each(block.warps, runWarp);

  auto stuck = std::ranges::find(block.warps, true, &Warp::atBarrier);
  if (stuck != block.warps.end())
    throwLocated(*stuck, Fault(Result::LaunchFailed, 0,
                               "not all threads reach this barrier: the other warps have exited "
                               "or wait at another"));
}

} // namespace gpusim
