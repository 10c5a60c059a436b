// Joins an interpreted model to the files that hold its input and output.
#pragma once

#include "dialect/Ops.h"
#include "runtime/io/InputFile.h"

namespace snncc::reference {

io::Port inputPortOf(snn::ModelOp model);
io::Port outputPortOf(snn::ModelOp model);

/// Reads the first steps of a sample, as [steps][channels]. `kind` is that of the file's port.
std::vector<float> readSample(io::InputFile &input, io::ValueKind kind, int64_t sample,
                              int64_t steps);

} // namespace snncc::reference
