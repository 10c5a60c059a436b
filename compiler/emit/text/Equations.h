#pragma once

#include "dialect/Ops.h"

#include <string>
#include <vector>

namespace snncc {

/// PyTorch's Sequential numbers its layers, but in an equation a name must not look like a number.
/// So "3" is written "layer3", and "3.weight" "layer3.weight".
class ReadableNames {
public:
  explicit ReadableNames(snn::ModelOp model);

  /// Takes a name, or a text that starts with one.
  std::string operator()(llvm::StringRef name) const;

private:
  std::string prefix = "layer";
};

/// Writes one time step as equations. The scan's neurons must be cells and its parameters folded,
/// so that the lines show what runs.
std::vector<std::string> describeEquations(snn::ScanOp scan);

} // namespace snncc
