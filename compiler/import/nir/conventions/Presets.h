// The conventions of each framework's default layers.
#pragma once

#include "compiler/import/nir/conventions/Conventions.h"
#include "compiler/import/nir/conventions/Exporters.h"

namespace snncc::nir {

struct Preset {
  std::string name;
  /// What differs from NIR's own equations, as `--set` takes it.
  std::vector<std::string> changes;
  const Exporter *exporter; // This is null for the standard's own equations.

  std::vector<Setting> settings() const;
};

llvm::ArrayRef<Preset> allPresets();

/// Returns text such as "snntorch, norse".
std::string listPresets();

/// Throws an Error about `file` if there is no such preset.
const Preset &presetNamed(llvm::StringRef name, const std::string &file);

} // namespace snncc::nir
