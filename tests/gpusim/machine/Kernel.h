// A kernel, decoded once into the form that the interpreter runs.
#pragma once

#include "tests/gpusim/Target.h"
#include "tests/gpusim/machine/Lanes.h"
#include "tests/gpusim/machine/Memory.h"

#include <functional>
#include <map>
#include <optional>

namespace gpusim {

struct Warp;

/// What an instruction does to the lanes that execute it, of which there is at least one.
using Action = std::function<void(Warp &, LaneMask)>;

/// How often each name has come up. Entries never move, so instructions point at theirs.
using Counts = std::map<std::string, uint64_t, std::less<>>;

/// What some launches did. An atomic update both reads and writes.
struct Effort {
  /// An instruction counts once for each warp.
  uint64_t instructions = 0;
  /// Bytes count for each lane, as if there were no cache.
  uint64_t globalBytesRead = 0, globalBytesWritten = 0;
};

/// How control leaves an instruction. `Branch` and all later values do not fall through.
enum class Flow : uint8_t {
  Next,       ///< Runs the action.
  Collective, ///< Runs the action once all the lanes that `selector` names have arrived.
  Branch,     ///< Goes to the only target.
  Table,      ///< Goes to the target that `selector` indexes.
  Exit,
};

struct Instruction {
  Flow flow = Flow::Next;
  std::optional<Register> guard;
  Register selector;
  /// Where lanes go that neither branch nor exit.
  uint32_t next = 0;
  int line = 0;
  /// This is null for the jumps and the final exit that the simulator adds.
  Counts::value_type *opcode = nullptr;
  Action action;
  std::vector<uint32_t> targets;
  /// Whether any lane has executed it.
  mutable bool hasRun = false;
};

/// All that special registers tell a thread.
struct ThreadPlace {
  Dim3 thread, blockSize, block, gridSize;
  uint32_t lane, warp, dynamicSharedBytes;
};

struct SpecialRegister {
  uint32_t row;
  uint32_t (*valueAt)(const ThreadPlace &);
};

struct Kernel {
  std::string name;
  /// Execution starts at index 0. The order is that of `layOutForReconvergence`.
  std::vector<Instruction> code;
  /// What each warp's rows start as: immediates, and poison for registers.
  std::vector<Row> initialRows;
  std::vector<SpecialRegister> specialRegisters;

  std::vector<Variable> params, locals;
  /// The first is the dynamic shared memory, which each launch gives a size.
  std::vector<Variable> shared = {{"the dynamic shared memory", 0, 16}};
  uint32_t staticSharedBytes = 0;
  /// cuFuncSetAttribute sets this.
  std::optional<uint32_t> maxDynamicSharedBytes;

  std::optional<Dim3> maxBlockSize, requiredBlockSize;
  /// The module's `.const` variables.
  const AddressSpace *constants = nullptr;
};

} // namespace gpusim
