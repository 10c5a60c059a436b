// Reads NumPy's .npy format, versions 1 to 3.
#pragma once

#include "runtime/formats/array/Array.h"

#include <optional>

namespace snncc::formats {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// This length includes the magic, version and size that come before the header.
inline constexpr size_t kLongestNpyHeader = 1 << 17;

/// A field of a structured array's records.
struct NpyField {
  std::string name;
  /// The type is absent unless the field is a single number.
  std::optional<DType> dtype;
  /// The offset is in bytes from the start of a record.
  int64_t offset = 0;
  bool bigEndian = false;
  /// NumPy's title is an optional second name.
  std::string title;
};

/// An array of numbers has no fields. With fields, the array is [records][bytes of a record].
struct NpyContents {
  Array array;
  std::vector<NpyField> fields;

  /// Returns the array, and throws if it holds records.
  const Array &numbers() const;
};

/// Reads only `head`, which is the first `kLongestNpyHeader` bytes of the contents, or all.
NpyContents parseNpyContents(const ArrayLocation &location, std::string_view head,
                             const LazyBytes &contents);

inline NpyContents parseNpyContents(const ArrayLocation &location, const Bytes &contents) {
  return parseNpyContents(location, contents.text(), LazyBytes(contents));
}

/// Returns the array in the contents of a .npy file, without copying it.
Array parseNpy(const ArrayLocation &location, const Bytes &contents);

} // namespace snncc::formats
