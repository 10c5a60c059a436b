// Reads and writes the file of `stream --save-state`.
#pragma once

#include "runtime/support/Bytes.h"
#include "runtime/support/OutputFile.h"

#include <vector>

namespace snncc::formats {

/// A session's state, as the C API saves it, and then each section that is not empty. A section is
/// followed by its CRC-32 and its length, both as little-endian uint32, and eight bytes that name
/// it.
struct StreamState {
  static StreamState parse(const std::string &path, const Bytes &contents);
  void writeTo(OutputFile &file) const;

  std::vector<uint8_t> session;
  /// The options that a readout was tallied with, and on the next line its float64 running values.
  std::string tally;
  /// The float32 samples that did not fill a step.
  std::string audio;
  /// What a camera's decoder had learnt from the words so far, such as the time.
  std::string decoder;
  /// The bytes of a word, record or sample that had not arrived in full.
  std::string unread;
  /// This is "live" if the session's clock is that of --live, and not the sensor's.
  std::string clock;
  /// The header that the CSV rows make no sense without.
  std::string csvHeader;
};

/// These convert between numbers and a section's bytes. A last incomplete number is left out.
template <typename T> std::string toSection(std::span<const T> values) {
  return {reinterpret_cast<const char *>(values.data()), values.size_bytes()};
}
template <typename T> std::vector<T> fromSection(std::string_view bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char *>(values.data()), values.size() * sizeof(T));
  return values;
}

} // namespace snncc::formats
