#pragma once

#include "llvm/ADT/StringRef.h"

namespace snncc {

/// On an op with a name or a label: an array of further names under which `--probe` finds it.
inline constexpr llvm::StringRef kAliasesName = "snn.aliases";

} // namespace snncc
