// `snncc convert`: rewrites a camera's file, or events in HDF5, as an event .npz.
#pragma once

#include <string>

namespace snncc {

struct ConvertOptions {
  std::string inputPath;
  std::string outputPath;
};

/// Throws an `Error` when it fails.
void runConvert(const ConvertOptions &options);

} // namespace snncc
