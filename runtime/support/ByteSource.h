// Reads binary input from front to back, whether it is all in memory or still arriving.
#pragma once

#include "runtime/support/Lines.h"

#include <cstring>

namespace snncc {

/// Reads a little-endian number, which need not be aligned.
template <typename T> T loadLittle(const uint8_t *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(value));
  return value;
}

/// It never waits for a byte that the caller has not asked for. If the supply throws, `peek` has
/// lost nothing and can be called again.
class ByteSource {
public:
  explicit ByteSource(Lines::Supply supply) : supply(std::move(supply)) {}
  /// The pages of a mapped file are given back once they are read, so memory stays flat.
  explicit ByteSource(Bytes contents);

  /// Waits for the next `count` bytes, and returns them. They are fewer only at the end.
  std::span<const uint8_t> peek(size_t count);
  std::string_view peekText(size_t count) { return Bytes{peek(count), nullptr}.text(); }
  bool has(size_t count) { return end - start >= count || peek(count).size() == count; }

  /// Returns all the bytes that have arrived and are not yet skipped, without waiting. Like the
  /// result of `peek`, they are valid until a call asks for more than these.
  std::span<const uint8_t> available() const { return {buffer.data() + start, end - start}; }

  /// Moves on by any number of bytes. Returns false if the input ends before that.
  bool skip(uint64_t count);

  /// The number of bytes that have been skipped.
  uint64_t offset() const { return skipped; }

private:
  bool fetchMore();

  Lines::Supply supply;
  std::vector<uint8_t> buffer;
  /// These bound the available part of the buffer.
  size_t start = 0;
  size_t end = 0;
  uint64_t skipped = 0;
};

} // namespace snncc
