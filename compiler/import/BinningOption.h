// Gives a model the binning of the command line.
#pragma once

#include "compiler/import/Import.h"
#include "runtime/io/Binning.h"

namespace snncc {

std::optional<io::Binning> binningOf(snn::ModelOp model);

/// Each key of `--binning` overrides the model's own. Throws an io::Error unless the result, with
/// or without the option, fits the model's input.
void applyBinning(snn::ModelOp model, const ModelSource &source);

} // namespace snncc
