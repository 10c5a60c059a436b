// The running thread block: its warps and all that they share.
#pragma once

#include "tests/gpusim/machine/Barrier.h"
#include "tests/gpusim/machine/GlobalRaces.h"
#include "tests/gpusim/machine/Kernel.h"
#include "tests/gpusim/machine/Warp.h"

namespace gpusim {

struct Block {
  const AddressSpace &memory(Space space) const {
    switch (space) {
    case Space::Shared:
      return shared;
    case Space::Local:
      return local;
    case Space::Const:
      return *kernel.constants;
    case Space::Param:
      return params;
    default:
      return global;
    }
  }

  Dim3 threadIndex(int warp, int lane) const {
    uint32_t thread = warp * kWarpSize + lane;
    return {thread % size[0], thread / size[0] % size[1], thread / size[0] / size[1]};
  }

  const Kernel &kernel;
  const AddressSpace &global;
  RaceDetector &races;
  Effort &effort;
  Dim3 size;
  /// How many loop iterations the warps may make between them before the kernel counts as hung.
  uint64_t watchdog;

  Dim3 index{};
  uint64_t iterations = 0;
  AddressSpace shared{Space::Shared}, local{Space::Local}, params{Space::Param};
  /// Each shared variable's offset among the bytes that the race detector watches.
  std::vector<uint32_t> sharedOffsets;
  std::optional<GlobalRaces> globalRaces;
  std::vector<Warp> warps;
  std::array<Barrier, kBarriersPerBlock> barriers;
};

} // namespace gpusim
