// Joins an interpreted model to the files that hold its input and output.
#pragma once

#include "dialect/Ops.h"
#include "runtime/formats/input/InputFile.h"

namespace snncc::reference {

formats::Port inputPortOf(snn::ModelOp model);
formats::Port outputPortOf(snn::ModelOp model);

/// Reads the first steps of a sample, as [steps][channels]. `kind` is that of the file's port.
std::vector<float> readSample(formats::InputFile &input, formats::ValueKind kind, int64_t sample,
                              int64_t steps);

} // namespace snncc::reference
