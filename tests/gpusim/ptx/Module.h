// Loads a module of PTX.
#pragma once

#include "tests/gpusim/machine/Kernel.h"

#include <list>

namespace gpusim {

struct Module {
  std::list<Kernel> kernels;
  AddressSpace constants{Space::Const};
  /// The module's `.global` variables, which the owner of global memory removes with it.
  std::vector<const Segment *> globals;
};

/// What a module declares in its first lines.
struct ModuleHeader {
  Ptx version{};
  Sm target{};
};

struct LoadOptions {
  Sm device;
  Ptx newestVersion;
  /// Instructions whose opcode starts with this give wrong results. If it is empty, none do.
  std::string_view miscompute;
  /// Where instructions count their executions.
  Counts &opcodes;
  AddressSpace &global;
};

/// Checks and decodes all of `text` into `module`, or throws an Error that names the line.
void loadPtx(std::string_view text, const LoadOptions &options, Module &module);

/// Returns the `.target` of a module that may be invalid, or Sm{0}.
Sm peekTarget(std::string_view text);

} // namespace gpusim
