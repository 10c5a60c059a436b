// Finds and verifies the weight file.
#pragma once

#include "runtime/core/Program.h"
#include "runtime/io/Binning.h"
#include "runtime/io/MappedFile.h"

#include <vector>

namespace snncc::core {

/// A weight file that is whole and fits the code.
struct Weights {
  io::Bytes file;
  /// One for each of the descriptor's arrays. They point into `file` or `copies`.
  std::vector<const void *> arrays;
  std::string path;
  /// The arrays that the file holds in short, and those that a synaptic gain has changed.
  std::vector<std::shared_ptr<const void>> copies;
  /// The one to run them with: their own, or if they state none, the program's.
  std::optional<io::Binning> binning;
};

/// Those that the options name, or the embedded ones, or NAME.snnw beside the executable or the
/// library; with the options' gain.
Weights loadWeights(const Program &program, const snncc_model_options &options);

/// `path` is for diagnostics.
Weights verifyWeights(const std::string &path, io::Bytes file, const abi::Descriptor &descriptor);

/// The note for a weight file or a saved state of version 1, which names the command to run.
std::string upgradeAdvice(const abi::Descriptor &descriptor, std::string_view oldPath,
                          std::string_view newPath);

} // namespace snncc::core
