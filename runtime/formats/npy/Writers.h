// Writes arrays, and a model's output, as .npy or as uncompressed .npz.
#pragma once

#include "runtime/formats/array/Array.h"
#include "runtime/formats/array/Port.h"
#include "runtime/support/OutputFile.h"

#include <optional>

namespace snncc::formats {

/// Returns a version 1.0 header, padded so that the values are aligned as NumPy aligns them.
std::string npyHeader(const Shape &shape, DType dtype = DType::Float32);

/// Takes arrays piece by piece, in any order. The file appears at `commit`.
class NpzWriter {
public:
  explicit NpzWriter(const std::string &path) : path(path), file(path) {}

  /// Makes room for an array. Arrays are numbered in the order in which they are added.
  void add(std::string_view name, const Shape &shape, DType dtype = DType::Float32);

  /// `index` is the position in C order of the first of the values, which have the array's type.
  void writeAt(size_t array, int64_t index, const std::ranges::contiguous_range auto &values) {
    const std::span bytes = std::as_bytes(std::span(values));
    write(members[array], members[array].values + index * sizeof(*values.data()),
          {reinterpret_cast<const uint8_t *>(bytes.data()), bytes.size()});
  }

  /// Every element must have been written, once.
  OutputFile &finish();
  void commit() { finish().commit(); }

private:
  struct Member {
    std::string name;
    /// These are the file offsets of the zip header, the .npy file, its values and its end.
    uint64_t header;
    uint64_t contents;
    uint64_t values;
    uint64_t end;
    uint32_t crc = 0;
  };

  void write(Member &member, uint64_t offset, std::span<const uint8_t> bytes);
  static std::string describe(const Member &member, bool inDirectory);

  std::string path;
  OutputFile file;
  std::vector<Member> members;
  uint64_t end = 0;
};

/// Writes a .npy file, or a .npz file for a port with parts. The file appears at `commit`.
class ResultFile {
public:
  /// An array has an axis for the samples, and then its own. With `stepAxes`, which are batch and
  /// time in either order, each that is not reduced has those two instead.
  ResultFile(const std::string &path, const Port &port, int64_t samples,
             const std::optional<Shape> &stepAxes);

  /// Both take whole frames of the port, of which `first` counts the earlier ones in C order. Each
  /// writes only the arrays that are of its sort.
  void writeSteps(int64_t first, std::span<const float> frames) { write(true, first, frames); }
  void writeReadouts(int64_t first, std::span<const float> frames) { write(false, first, frames); }

  /// Every frame must have been written, once.
  OutputFile &finish();
  void commit() { finish().commit(); }

private:
  struct Array {
    int64_t size;
    bool hasSteps;
  };

  void write(bool areSteps, int64_t first, std::span<const float> frames);

  int64_t frameSize;
  std::vector<Array> arrays;
  std::vector<float> part;
  size_t headerSize = 0;
  /// One of the two is set.
  std::optional<OutputFile> npy;
  std::optional<NpzWriter> npz;
};

Shape shapeAfter(Shape leading, const Port &port);

} // namespace snncc::formats
