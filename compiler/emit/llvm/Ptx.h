// Generates PTX for a planned model.
#pragma once

#include "compiler/emit/CompiledModel.h"

namespace snncc {

/// Reads the plan off `program.module` before it is lowered: what kind of code it will be, and the
/// lowest PTX target and version that hold it.
void describePlan(GpuProgram &program);

/// Fills in the kernels and the PTX once `program.module` is lowered.
mlir::LogicalResult generatePtx(GpuProgram &program);

} // namespace snncc
