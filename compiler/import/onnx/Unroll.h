// Gives a graph its input, step by step, and takes its results apart into outputs.
#pragma once

#include "compiler/import/Import.h"
#include "compiler/import/onnx/File.h"
#include "compiler/import/onnx/roll/Step.h"

#include "llvm/Support/JSON.h"

namespace snncc::onnx {

struct Unrolled {
  Timeline timeline;
  Shape inputShape;
  /// These are in the order of their names, as a model's are.
  std::vector<UnrolledOutput> outputs;
  /// Where each output has its batch and its time in the graph's own layout.
  llvm::json::Array axes;
};

Unrolled unroll(const File &file, const OnnxOptions &options, Graph &graph);

} // namespace snncc::onnx
