// Runs a candidate in the reference interpreter, as the importer builds it. The search uses faster
// code of its own, but this result decides.
#pragma once

#include "compiler/identify/Evidence.h"
#include "compiler/identify/Space.h"
#include "compiler/reference/Interpreter.h"

namespace snncc::identify {

/// Gives an outcome for each sample, or none if the importer refuses the candidate.
std::vector<Outcome> confirm(const Space &space, const Candidate &candidate, Evidence &evidence,
                             reference::Arithmetic arithmetic, mlir::MLIRContext &context);

} // namespace snncc::identify
