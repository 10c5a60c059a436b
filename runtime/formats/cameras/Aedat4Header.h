// The header of an AEDAT 4 file: a FlatBuffer that holds XML about the file's streams.
#pragma once

#include "runtime/formats/cameras/CameraReader.h"

namespace snncc::formats {

struct Aedat4Header {
  enum class Compression { None, Lz4, Zstd };

  /// Reads the header, and gives `input` the sensor of the stream that it chooses.
  explicit Aedat4Header(CameraInput &input);

  Compression compression;
  /// A table of the packets follows them, unless the recording was interrupted.
  std::optional<uint64_t> packetsEnd;
  /// The lowest number that a stream of events has. A stereo recording has two such streams.
  int64_t stream;
  bool hasOtherCameras;
};

} // namespace snncc::formats
