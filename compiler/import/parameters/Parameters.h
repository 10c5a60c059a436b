// Gives the parameters of a .mlir model their values.
#pragma once

#include "compiler/import/Import.h"

namespace snncc {

/// Checks the values that are written in place, and reads the others from the parameter file or
/// draws them at random. Reports each bad parameter, and each unused float array in the file.
/// Throws Error if the file as a whole is bad.
mlir::LogicalResult bindParameters(snn::ModelOp model, const ModelSource &source);

} // namespace snncc
