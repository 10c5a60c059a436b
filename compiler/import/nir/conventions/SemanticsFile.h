// Reads the JSON file that `--semantics` names.
#pragma once

#include "compiler/import/nir/conventions/Presets.h"

namespace snncc::nir {

struct SemanticsFile {
  const Preset *preset = nullptr;
  /// These go from the widest scope to the narrowest, and apply after the preset's.
  std::vector<Setting> settings;
  std::optional<snn::ValueKind> inputKind;
};

/// Takes an object of conventions, or one that holds such an object under "semantics". `preset` is
/// that of `--from`, or null. Throws Error, also if no preset fills in what the file omits.
SemanticsFile readSemanticsFile(const std::string &path, const Graph &graph, const Preset *preset);

} // namespace snncc::nir
