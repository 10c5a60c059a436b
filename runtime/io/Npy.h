// Reads NumPy's .npy format, versions 1 to 3.
#pragma once

#include "runtime/io/Array.h"

namespace snncc::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// With all that comes before it.
inline constexpr size_t kLongestNpyHeader = 1 << 17;

/// A field of a structured array's records.
struct NpyField {
  std::string name;
  /// Nothing unless the field is one number.
  std::optional<DType> dtype;
  /// In bytes, from the start of a record.
  int64_t offset = 0;
  bool bigEndian = false;
  /// A second name, or empty.
  std::string title;
};

/// An array of numbers has no fields. With fields, the array is [records][bytes of a record].
struct NpyContents {
  Array array;
  std::vector<NpyField> fields;

  /// Throws for records.
  const Array &numbers() const;
};

/// Reads only `head`, which is the first `kLongestNpyHeader` bytes of the contents, or all.
NpyContents parseNpyContents(const Origin &origin, std::string_view head,
                             const LazyBytes &contents);

inline NpyContents parseNpyContents(const Origin &origin, const Bytes &contents) {
  return parseNpyContents(origin, contents.text(), LazyBytes(contents));
}

/// The array that the contents of a .npy file hold, without copying it.
Array parseNpy(const Origin &origin, const Bytes &contents);

} // namespace snncc::io
