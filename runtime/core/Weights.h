// Finds and verifies the weight file.
#pragma once

#include "runtime/abi/descriptor_generated.h"
#include "runtime/io/MappedFile.h"

#include <vector>

namespace snncc::core {

/// A weight file that is whole and fits the code.
struct Weights {
  io::Bytes file;
  /// Point into the file, one for each of the descriptor's arrays.
  std::vector<const void *> arrays;
};

/// NAME.snnw beside the running executable, whatever link or search path started it.
std::string defaultWeightsPath();

Weights loadWeights(const std::string &path, const abi::Descriptor &descriptor);

/// `path` is for diagnostics.
Weights verifyWeights(const std::string &path, io::Bytes file, const abi::Descriptor &descriptor);

} // namespace snncc::core
