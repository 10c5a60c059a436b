// `snncc reference`: runs a model in the naive interpreter.
#pragma once

#include "compiler/Precision.h"
#include "compiler/import/Import.h"
#include "compiler/reference/Readout.h"
#include "runtime/io/InputFile.h"

namespace snncc {

struct ReferenceOptions {
  ModelSource model;
  std::string inputPath;
  std::string outputPath;
  io::InputFormat format; // Its layout is also the output's.
  reference::Readout readout = reference::Readout::Steps;
  Precision precision = Precision::Exact;
  bool exact = false;
};

/// Prints what is wrong with the model, and throws an `io::Error` for any other file.
mlir::LogicalResult runReference(const ReferenceOptions &options);

} // namespace snncc
