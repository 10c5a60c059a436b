// Reads the root table of a FlatBuffer that another program wrote. FlatBuffers' own reader needs
// aligned memory, whereas these lie anywhere in a file.
#pragma once

#include "runtime/support/ByteSource.h"

namespace snncc::formats {

/// A read past the buffer gives zero or nothing, and makes `isDamaged` true.
class FlatTable {
public:
  explicit FlatTable(std::span<const uint8_t> buffer) : buffer(buffer), table(load<uint32_t>(0)) {}

  /// Fields are numbered from zero, in the order of the schema.
  template <typename T> T scalar(int field, T absent) {
    const int64_t place = placeOf(field);
    return place == 0 ? absent : load<T>(place);
  }

  /// Returns the bytes of a string, or of a vector of structs.
  std::span<const uint8_t> vector(int field, int64_t elementBytes) {
    const int64_t place = placeOf(field);
    if (place == 0)
      return {};
    const int64_t start = place + load<uint32_t>(place);
    return slice(start + 4, load<uint32_t>(start) * elementBytes);
  }

  bool isDamaged() const { return hasOverrun; }

private:
  /// A table starts with the distance back to a list of its fields' offsets. That list starts with
  /// its own size and the table's. A field that is left out has the place zero.
  int64_t placeOf(int field) {
    const int64_t list = table - load<int32_t>(table);
    const int64_t listBytes = load<uint16_t>(list);
    const int64_t entry = 4 + 2 * field;
    hasOverrun |= listBytes < 4;
    const int64_t offset = entry < listBytes ? load<uint16_t>(list + entry) : 0;
    return offset == 0 ? 0 : table + offset;
  }

  std::span<const uint8_t> slice(int64_t start, int64_t size) {
    hasOverrun |= start < 0 || start + size > std::ssize(buffer);
    return hasOverrun ? std::span<const uint8_t>() : buffer.subspan(start, size);
  }

  template <typename T> T load(int64_t place) {
    const std::span<const uint8_t> bytes = slice(place, sizeof(T));
    return bytes.empty() ? 0 : loadLittle<T>(bytes.data());
  }

  std::span<const uint8_t> buffer;
  bool hasOverrun = false;
  int64_t table;
};

} // namespace snncc::formats
