// Gives the contents of a file as memory.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace snncc::io {

/// Read-only memory, and a share in whatever keeps it alive. Copies are cheap.
struct Bytes {
  std::span<const uint8_t> span;
  /// Null where the memory is someone else's to keep alive.
  std::shared_ptr<const void> owner;

  Bytes slice(size_t offset, size_t size) const { return {span.subspan(offset, size), owner}; }
  std::string_view text() const {
    return {reinterpret_cast<const char *>(span.data()), span.size()};
  }
};

/// The most that a file may be unpacked to: 32 GiB, or the machine's memory if that is less.
uint64_t mostBytesInMemory();

/// Maps a file, or reads to the end of one that cannot be mapped, such as a pipe. The memory is
/// aligned for any number. Throws if the file is missing, a folder, unreadable or empty.
Bytes mapFile(const std::string &path);

} // namespace snncc::io
