// A view of a numeric array as a file stores it.
#pragma once

#include "runtime/formats/array/DType.h"
#include "runtime/support/Bytes.h"
#include "runtime/support/Error.h"
#include "runtime/support/Shape.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace snncc::formats {

/// Where an array came from, for diagnostics.
struct ArrayLocation {
  ArrayLocation(std::string file, std::string array = {})
      : file(std::move(file)), array(std::move(array)) {}

  std::string file;
  /// The array's name is empty if the array is the whole file.
  std::string array;

  Error error(std::string_view cause, std::string_view note = {}) const;
};

struct Storage {
  bool fortranOrder = false;
  bool bigEndian = false;
};

/// Copies share the data. An array in a .npz file is inflated and checked when it is first read, so
/// one that is refused for its shape has cost nothing.
class Array {
public:
  /// Throws unless `data` is exactly as long as the type and shape say. It reads none of `data`.
  Array(ArrayLocation location, LazyBytes data, DType dtype, Shape shape, Storage storage = {});
  Array(ArrayLocation location, Bytes data, DType dtype, Shape shape)
      : Array(std::move(location), LazyBytes(std::move(data)), dtype, std::move(shape)) {}

  const ArrayLocation &location() const { return source; }
  DType dtype() const { return type; }
  const Shape &shape() const { return sizes; }
  int64_t rank() const { return std::ssize(sizes); }
  int64_t size() const { return elementCount(sizes); }

  /// The strides are in bytes.
  const Shape &strides() const { return byteStrides; }
  bool isBigEndian() const { return bigEndian; }
  /// The data may have any alignment. Throws if it turns out to be damaged or too large.
  const uint8_t *data() const { return bytes.data(); }

  /// Returns every value, in C order.
  std::vector<double> toDoubles() const;

private:
  ArrayLocation source;
  LazyBytes bytes;
  DType type;
  Shape sizes;
  Shape byteStrides;
  bool bigEndian;
};

/// Reads rows of an array, however it is stored. A row is all that the trailing axes hold at one
/// position of the leading ones, in C order.
class RowReader {
public:
  RowReader(const Array &array, int64_t leadingAxes);

  /// Whether a row is stored as adjacent little-endian elements.
  bool isPlain() const { return gatherOffsets.empty(); }

  /// Calls `visit(index, elements)` for rows that are `stride` bytes apart, each as adjacent
  /// little-endian elements.
  void forEach(const uint8_t *first, int64_t count, int64_t stride, auto visit) {
    for (int64_t index = 0; index < count; ++index) {
      const uint8_t *row = first + index * stride;
      if (!isPlain() && index % kTileRows == 0)
        gatherTile(row, std::min(kTileRows, count - index), stride);
      visit(index, isPlain() ? row : &tile[index % kTileRows * rowBytes]);
    }
  }

private:
  /// In Fortran order, a cache line holds one element each of many rows.
  static constexpr int64_t kTileRows = 32;

  void gatherTile(const uint8_t *first, int64_t rows, int64_t stride);

  int64_t rowBytes;
  int64_t elementSize;
  bool bigEndian;
  std::vector<int64_t> gatherOffsets;
  std::vector<uint8_t> tile;
};

} // namespace snncc::formats
