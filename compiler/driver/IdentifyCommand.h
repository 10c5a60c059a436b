// `snncc identify`: finds the conventions under which a NIR model gives a framework's output.
#pragma once

#include "compiler/reference/Readout.h"
#include "dialect/Ops.h"
#include "runtime/io/InputFile.h"

#include <optional>

namespace snncc {

/// How `snncc identify` exits if no conventions match.
inline constexpr int kExitNoMatch = 1;

struct IdentifyOptions {
  std::string modelPath;
  std::string inputPath;
  std::string expectedPath;
  std::optional<snn::ValueKind> inputKind;   // Default: counts, or real if the data needs that.
  io::InputFormat format;                    // Its layout is also that of the expected output.
  std::optional<std::string> binning;        // As `--binning` takes it.
  std::optional<reference::Readout> readout; // Default: steps or sum, by the expected shape.
  std::optional<double> rtol;
  std::optional<double> atol;
  std::optional<int> threads; // Default: the cores that the process may use.
  bool json = false;
};

/// Prints what it found, and returns the exit code. It throws an `io::Error` for a bad file.
int runIdentify(const IdentifyOptions &options);

} // namespace snncc
