// Decompresses the packets of AEDAT 4 with the libraries of LZ4 and Zstd.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace snncc::formats {

class Decompressor {
public:
  enum class Outcome { Done, NeedsRoom, Damaged };
  struct Result {
    Outcome outcome;
    /// The number of bytes that were written.
    size_t size = 0;
  };

  /// It may ask for room while this much is still free, since Zstd writes whole blocks.
  static constexpr size_t kSpareRoom = 128 << 10;

  virtual ~Decompressor() = default;

  /// Decompresses whole frames, from their start.
  virtual Result decompress(std::span<const uint8_t> frames, std::span<uint8_t> room) = 0;
};

/// These throw an error about `path` if the library has to be opened, and cannot be.
std::unique_ptr<Decompressor> makeLz4Decompressor(const std::string &path);
std::unique_ptr<Decompressor> makeZstdDecompressor(const std::string &path);

} // namespace snncc::formats
