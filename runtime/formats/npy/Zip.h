// Reads the directory and the members of a zip archive, Zip64 included.
#pragma once

#include "runtime/formats/array/Array.h"

#include <vector>

namespace snncc::formats {

/// Each function throws, and names `location`, if the member is damaged or cannot be read.
struct ZipMember {
  static constexpr uint16_t kStored = 0;
  static constexpr uint16_t kDeflated = 8;

  /// Checks the CRC. A stored member stays in place, and a deflated one is inflated into memory.
  Bytes extract(const ArrayLocation &location) const;

  /// Returns at most `count` bytes from the start, without checking the CRC.
  Bytes peek(const ArrayLocation &location, uint64_t count) const;

  /// Returns the bytes that `extract` allocates.
  uint64_t memoryNeeded() const { return method == kStored ? 0 : size; }

  std::string name;
  /// The data is as the archive holds it, and so may be deflated.
  Bytes data;
  uint16_t method = kStored;
  bool isEncrypted = false;
  /// What the archive claims of the extracted data.
  uint64_t size = 0;
  uint32_t crc = 0;
};

/// Allocates memory without touching it. Throws if there is not enough.
std::shared_ptr<uint8_t[]> allocateToInflate(const ArrayLocation &location, uint64_t size);

inline constexpr std::string_view kZipMagic = "PK";

/// The marks of the format's records and fields.
namespace zip {
inline constexpr uint32_t kLocalHeader = 0x04034b50;
inline constexpr uint32_t kDirectoryEntry = 0x02014b50;
inline constexpr uint32_t kEndRecord = 0x06054b50;
inline constexpr uint32_t kZip64EndRecord = 0x06064b50;
inline constexpr uint32_t kZip64Locator = 0x07064b50;
inline constexpr uint16_t kZip64ExtraField = 1;
inline constexpr uint32_t kSeeZip64 = 0xffffffff;
} // namespace zip

std::vector<ZipMember> listZipMembers(const std::string &path, const Bytes &archive);

} // namespace snncc::formats
