// `snncc identify`: finds the conventions under which a NIR model gives a framework's output.
#pragma once

#include "compiler/identify/Evidence.h"

namespace snncc {

inline constexpr int kExitNoMatch = 1;

struct IdentifyOptions {
  std::string modelPath;
  identify::EvidenceFiles files;
  std::optional<std::string> outputFrom;
  std::optional<std::string> binning; // The value of --binning.
  std::optional<unsigned> threads;    // The default is every core that the process may use.
  bool json = false;
};

/// Prints the findings or the model's errors, and returns the exit code. Throws an `Error` for
/// any other bad file.
int runIdentify(const IdentifyOptions &options);

} // namespace snncc
