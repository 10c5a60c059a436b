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
  /// Point into the file, one for each of the descriptor's arrays.
  std::vector<const void *> arrays;
  std::string path;
  /// The arrays that a synaptic gain has changed, which lie outside the file.
  std::vector<std::shared_ptr<const std::vector<float>>> amplified;
  /// The one to run them with: their own, or if they state none, the program's.
  std::optional<io::Binning> binning;
};

/// Those that the options name, or the embedded ones, or NAME.snnw beside the executable or the
/// library; with the options' gain.
Weights loadWeights(const Program &program, const snncc_model_options &options);

/// `path` is for diagnostics.
Weights verifyWeights(const std::string &path, io::Bytes file, const abi::Descriptor &descriptor);

} // namespace snncc::core
