// Reads the directory of a zip archive, Zip64 included.
#pragma once

#include "runtime/io/MappedFile.h"

#include <vector>

namespace snncc::io {

inline constexpr std::string_view kZipMagic = "PK";

struct ZipMember {
  static constexpr uint16_t kStored = 0;
  static constexpr uint16_t kDeflated = 8;

  std::string name;
  /// As the archive holds it.
  Bytes data;
  uint16_t method = kStored;
  bool isEncrypted = false;
  /// What the archive claims of the extracted data.
  uint64_t size = 0;
  uint32_t crc = 0;
};

std::vector<ZipMember> listZipMembers(const std::string &path, const Bytes &archive);

} // namespace snncc::io
