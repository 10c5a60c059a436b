// `snncc identify`: finds the conventions under which a NIR model gives a framework's output.
#pragma once

#include "compiler/identify/Evidence.h"

namespace snncc {

/// How `snncc identify` exits if no conventions match.
inline constexpr int kExitNoMatch = 1;

struct IdentifyOptions {
  std::string modelPath;
  identify::EvidenceFiles files;
  std::optional<std::string> outputFrom;
  std::optional<std::string> binning; // As `--binning` takes it.
  std::optional<unsigned> threads;    // Default: the cores that the process may use.
  bool json = false;
};

/// Prints what it found, or what is wrong with the model, and returns the exit code. It throws an
/// `io::Error` for any other file.
int runIdentify(const IdentifyOptions &options);

} // namespace snncc
