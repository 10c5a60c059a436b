// The rules of the weight file that its schema cannot state.
#pragma once

#include <zlib.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace snncc::abi {

/// Rises when a file gains something that older programs would misread.
inline constexpr uint32_t kWeightFormatVersion = 2;

/// Every element type has this size.
inline constexpr size_t kElementBytes = 4;

inline constexpr const char *kWeightFileSuffix = ".snnw";

/// The checksum of a file that stores it at `checksumOffset`.
inline uint32_t weightFileChecksum(std::span<const uint8_t> file, size_t checksumOffset) {
  constexpr std::array<uint8_t, sizeof(uint32_t)> kBlank{};
  const auto rest = file.subspan(checksumOffset + kBlank.size());
  uLong crc = crc32_z(0, file.data(), checksumOffset);
  crc = crc32_z(crc, kBlank.data(), kBlank.size());
  return static_cast<uint32_t>(crc32_z(crc, rest.data(), rest.size()));
}

} // namespace snncc::abi
