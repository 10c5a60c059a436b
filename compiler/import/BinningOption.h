// Gives a model the binning of the command line.
#pragma once

#include "compiler/import/Import.h"
#include "runtime/formats/events/Binning.h"

namespace snncc {

std::optional<formats::Binning> binningOf(snn::ModelOp model);

/// Each key of `--binning` overrides the model's own. Throws an Error unless the result, with
/// or without the option, fits the model's input.
void applyBinning(snn::ModelOp model, const ModelSource &source);

} // namespace snncc
