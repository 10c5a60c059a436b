// `snncc convert`: rewrites the HDF5 files of SHD and SSC as the event .npz that programs read.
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
