// Gives a model the output that `--output-from` names.
#pragma once

#include "dialect/Ops.h"

namespace snncc {

/// Makes the state variable `target`, as in "lif2.v", the model's only output, and removes what it
/// does not depend on. Throws an Error about `path` if the model has no such variable.
void takeOutputFrom(snn::ModelOp model, llvm::StringRef target, const std::string &path);

} // namespace snncc
