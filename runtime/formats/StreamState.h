// Reads and writes the file of `stream --save-state`.
#pragma once

#include "runtime/support/Bytes.h"
#include "runtime/support/OutputFile.h"

#include <vector>

namespace snncc::formats {

/// A session's state, as the C API saves it. If the rows of the input make no sense without their
/// header, it is followed by that header, its CRC-32 and its length, both as little-endian uint32,
/// and the eight bytes "SNNCSV01". The input that resumes then need not repeat the header.
struct StreamState {
  static StreamState parse(const std::string &path, const Bytes &contents);
  void writeTo(OutputFile &file) const;

  std::vector<uint8_t> session;
  std::string csvHeader;
};

} // namespace snncc::formats
