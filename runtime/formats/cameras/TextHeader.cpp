#include "runtime/formats/cameras/TextHeader.h"

#include "runtime/support/Text.h"

namespace snncc::formats {
namespace {

/// The first word of a camera's data lies within this many bytes, and is not plain ASCII.
constexpr size_t kFirstWordBytes = 4;

/// Returns the length of the next line with its line end, or zero if it is not text.
size_t measureLine(CameraInput &input) {
  for (size_t length = 0; input.bytes.has(length + 1);) {
    const uint8_t byte = input.bytes.available()[length++];
    if (isBinary(byte) || (length <= kFirstWordBytes && byte > '~'))
      return 0;
    if (input.bytes.offset() + length > kMostHeaderBytes)
      throw input.error(fmt::format("the header is longer than {} MiB", kMostHeaderBytes >> 20));
    if (byte == '\n')
      return length;
  }
  if (input.bytes.available().size() >= kFirstWordBytes)
    throw input.error(kCutHeader);
  return 0;
}

} // namespace

std::optional<std::string> readHeaderLine(CameraInput &input, std::string_view marker) {
  const std::string_view sign = marker.substr(0, 1);
  const size_t length = input.bytes.peekText(1) == sign ? measureLine(input) : 0;
  if (length == 0)
    return std::nullopt;
  const std::string line(input.bytes.peekText(length));
  // A word of data can look like an empty line, so such a line needs another after it.
  const bool isCertain =
      line.ends_with("\r\n") || (length > kFirstWordBytes && line.starts_with(marker));
  if (!isCertain && input.bytes.peekText(length + 1).substr(length) != sign)
    return std::nullopt;
  input.bytes.skip(length);
  return std::string(trim(std::string_view(line).substr(1)));
}

Split splitAt(std::string_view text, std::string_view separators) {
  const size_t cut = text.find_first_of(separators);
  return {trim(text.substr(0, cut)), cut == text.npos ? "" : trim(text.substr(cut + 1))};
}

bool startsInAnyCase(std::string_view text, std::string_view start) {
  return equalsInAnyCase(text.substr(0, start.size()), start);
}

std::optional<SensorSize> sizeOfChip(std::string_view name) {
  static constexpr std::pair<std::string_view, SensorSize> kChips[] = {
      {"DVS128", {128, 128}},   {"Tmpdiff128", {128, 128}}, {"DAVIS128", {128, 128}},
      {"DAVIS208", {208, 192}}, {"DAVIS240", {240, 180}},   {"DVS240", {240, 180}},
      {"DAVIS346", {346, 260}}, {"DAVIS640", {640, 480}}};
  for (const auto &[chip, size] : kChips)
    if (startsInAnyCase(name, chip))
      return size;
  return std::nullopt;
}

} // namespace snncc::formats
