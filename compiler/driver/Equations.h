#pragma once

#include "mlir/IR/BuiltinOps.h"

#include <string>
#include <vector>

namespace snncc {

/// A time step of a model that compiles, as lines of equations. They are read off the cells into
/// which its neurons expand, so they show what runs.
std::vector<std::string> describeEquations(mlir::ModuleOp source);

} // namespace snncc
