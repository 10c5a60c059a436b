// Runs a candidate as the importer builds it, in the reference. The search has quicker code of its
// own, but this has the last word.
#pragma once

#include "compiler/identify/Evidence.h"
#include "compiler/identify/Space.h"
#include "compiler/reference/Interpreter.h"

namespace snncc::identify {

/// Gives an outcome for each sample, or none if the importer refuses the candidate.
std::vector<Outcome> confirm(const Space &space, const Candidate &candidate, Evidence &evidence,
                             reference::Arithmetic arithmetic, mlir::MLIRContext &context);

} // namespace snncc::identify
