// The lines that start with "% " in Prophesee's .raw and .dat files.
#pragma once

#include "runtime/formats/cameras/CameraReader.h"

namespace snncc::formats {

struct PropheseeHeader {
  /// Reads the header, if there is one, and gives `input` the sensor that it names.
  explicit PropheseeHeader(CameraInput &input);

  /// A name such as "EVT3" or "EVT21", or empty. It is spelt so whichever key gave it.
  std::string format;
  /// Only a .dat file has these: the version of its layout, and a line on what it contains.
  std::string version;
  bool describesContents = false;
};

} // namespace snncc::formats
