// The lines of text that stand ahead of a camera file's binary data.
#pragma once

#include "runtime/formats/cameras/CameraReader.h"

namespace snncc::formats {

inline constexpr size_t kMostHeaderBytes = 16 << 20;
inline constexpr std::string_view kCutHeader = "the header is cut short";

/// Whether text cannot hold the byte.
inline bool isBinary(uint8_t byte) {
  return byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r';
}

/// Takes the next line if it is text that starts with `marker`, and returns it trimmed and without
/// that. Many headers have no last line, so this tells a line from data that starts the same way.
std::optional<std::string> readHeaderLine(CameraInput &input, std::string_view marker);

struct Split {
  std::string_view before;
  std::string_view after;
};

/// Cuts text at the first of any of the separators, and trims both parts.
Split splitAt(std::string_view text, std::string_view separators);

bool startsInAnyCase(std::string_view text, std::string_view start);

/// Returns the size of an iniVation sensor with a name such as "DAVIS346B", if it is known.
std::optional<SensorSize> sizeOfChip(std::string_view name);

} // namespace snncc::formats
