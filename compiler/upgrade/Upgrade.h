// Turns weight files and saved states of version 1 into format 2.
#pragma once

#include "compiler/emit/weights/Deployed.h"
#include "compiler/emit/weights/WeightFile.h"

namespace snncc::upgrade {

/// Keeps the same values in the same number formats. Reports where `source` differs from the file's
/// model, and throws an `Error` if the arrays do not fit its structure.
mlir::FailureOr<WeightFileContents> upgradeWeights(const Deployed &old, snn::ModelOp source);

struct UpgradedState {
  std::vector<uint8_t> bytes;
  /// This is absent if the model has no weights that a precision applies to.
  std::optional<Precision> precision;
  bool wasCurrent = false;
};

/// Whether the bytes begin as a saved state does.
bool isSavedState(const Bytes &bytes);

/// `old` is what the C API saves, and `path` is for messages. `likelyWide` has the keys of the
/// model's own weights that need a fourth limb. Throws an `Error` unless the state is whole and
/// is the model's.
UpgradedState upgradeState(const std::string &path, std::span<const uint8_t> old,
                           snn::ModelOp source, llvm::ArrayRef<std::string> likelyWide);

} // namespace snncc::upgrade
