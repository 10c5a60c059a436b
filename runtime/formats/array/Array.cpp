#include "runtime/formats/array/Array.h"

#include "runtime/support/Text.h"

#include <algorithm>
#include <cstring>

namespace snncc::formats {
namespace {

template <size_t Size>
void gather(const uint8_t *first, int64_t rows, int64_t stride, std::span<const int64_t> offsets,
            uint8_t *out) {
  for (size_t column = 0; column < offsets.size(); ++column) {
    const uint8_t *elements = first + offsets[column];
    for (int64_t row = 0; row < rows; ++row)
      std::memcpy(out + (row * offsets.size() + column) * Size, elements + row * stride, Size);
  }
}

} // namespace

Error ArrayLocation::error(std::string_view cause, std::string_view note) const {
  return {file,
          array.empty() ? std::string(cause) : fmt::format("array {}: {}", quote(array), cause),
          note};
}

Array::Array(ArrayLocation location, LazyBytes data, DType dtype, Shape shape, Storage storage)
    : source(std::move(location)), bytes(std::move(data)), type(dtype), sizes(std::move(shape)),
      byteStrides(sizes.size()), bigEndian(storage.bigEndian && sizeOf(dtype) > 1) {
  int64_t extent = sizeOf(type);
  for (int64_t i = 0; i < rank(); ++i) {
    const int64_t axis = storage.fortranOrder ? i : rank() - 1 - i;
    byteStrides[axis] = extent;
    if (sizes[axis] < 0)
      throw source.error(fmt::format("the shape {} has a negative size", sizes));
    // An empty axis must not hide an overflow among the others.
    if (__builtin_mul_overflow(extent, std::max<int64_t>(sizes[axis], 1), &extent))
      throw source.error(fmt::format("the shape {} is too large", sizes));
  }
  const int64_t needed = size() * sizeOf(type);
  const int64_t found = std::ssize(bytes);
  if (found != needed)
    throw source.error(
        fmt::format("{}{} {} takes {}, but there are {}",
                    found < needed ? "the data is cut short: " : "the data is too long: ",
                    nameOf(type), sizes, counted(needed, "byte"), found),
        kSaveAgain);
}

std::vector<double> Array::toDoubles() const {
  std::vector<double> values(size());
  if (values.empty())
    return values;
  const int64_t leadingAxes = rank() > 1 ? 1 : 0;
  const int64_t rows = leadingAxes ? sizes.front() : 1;
  const int64_t stride = leadingAxes ? byteStrides.front() : 0;
  const size_t width = values.size() / rows;
  RowReader(*this, leadingAxes).forEach(data(), rows, stride, [&](int64_t row, auto *elements) {
    convert(type, elements, std::span(values).subspan(row * width, width));
  });
  return values;
}

RowReader::RowReader(const Array &array, int64_t leadingAxes)
    : rowBytes(sizeOf(array.dtype())), elementSize(rowBytes), bigEndian(array.isBigEndian()) {
  bool isAdjacent = true;
  for (int64_t axis = array.rank() - 1; axis >= leadingAxes; --axis) {
    isAdjacent &= array.shape()[axis] == 1 || array.strides()[axis] == rowBytes;
    rowBytes *= array.shape()[axis];
  }
  if (isAdjacent && !bigEndian)
    return;

  gatherOffsets = {0};
  for (int64_t axis = leadingAxes; axis < array.rank(); ++axis) {
    std::vector<int64_t> offsets;
    for (const int64_t outer : gatherOffsets)
      for (int64_t i = 0; i < array.shape()[axis]; ++i)
        offsets.push_back(outer + i * array.strides()[axis]);
    gatherOffsets = std::move(offsets);
  }
}

void RowReader::gatherTile(const uint8_t *first, int64_t rows, int64_t stride) {
  const auto gatherRows = elementSize == 1   ? gather<1>
                          : elementSize == 2 ? gather<2>
                          : elementSize == 4 ? gather<4>
                                             : gather<8>;
  tile.resize(rows * rowBytes);
  gatherRows(first, rows, stride, gatherOffsets, tile.data());
  if (bigEndian)
    for (auto element = tile.begin(); element != tile.end(); element += elementSize)
      std::reverse(element, element + elementSize);
}

} // namespace snncc::formats
