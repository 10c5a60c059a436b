// Finds the static libraries of models that are linked into the same program or shared library as
// this runtime. The loader knows nothing of them, so OtherLibraries.h cannot.
#pragma once

#include "runtime/include/snncc.h"

#include <span>

namespace snncc::runtime {

/// All that one static library knows of another. This layout must never change.
struct LinkedModel {
  void (*setLastDiagnostic)(const snncc_diagnostic *diagnostic);
};

/// This runtime's own model is among them.
std::span<const LinkedModel> linkedModels();

} // namespace snncc::runtime
