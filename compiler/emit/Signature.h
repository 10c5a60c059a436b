// The number that ties a weight file to the programs that can use it.
#pragma once

#include "dialect/Ops.h"

namespace snncc {

/// Covers the model's structure as its author wrote it, and its number formats. It leaves out names
/// and the parameters' values, so retrained weights fit; and schedules, so do other targets.
class Signature {
public:
  /// Takes the model before any pass has run.
  explicit Signature(snn::ModelOp source);

  /// Takes the same model once its formats are chosen.
  void addFormats(snn::ModelOp model);

  uint64_t value() const;

private:
  std::string description;
};

} // namespace snncc
