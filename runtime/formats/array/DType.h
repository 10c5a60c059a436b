// The element types of arrays, and conversion from them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace snncc::formats {

enum class DType : uint8_t {
  Bool,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float16,
  BFloat16,
  Float32,
  Float64,
};

/// Returns the size of an element in bytes.
int64_t sizeOf(DType dtype);

/// Returns NumPy's name for the type, such as "float32".
std::string_view nameOf(DType dtype);

/// Returns the type's code in a .npy header, such as "f4", or nothing if NumPy lacks the type.
std::string_view codeOf(DType dtype);
std::optional<DType> dtypeOf(std::string_view code);

/// The conversion is exact for every value.
float halfToFloat(uint16_t bits);

/// These fill `out` from adjacent little-endian elements at any alignment, and return whether every
/// value fits. Bytes take whole numbers from 0 to 255. Floats and doubles round to nearest, and
/// take all but a finite value that would become infinite.
bool convert(DType dtype, const uint8_t *elements, std::span<uint8_t> out);
bool convert(DType dtype, const uint8_t *elements, std::span<float> out);
bool convert(DType dtype, const uint8_t *elements, std::span<double> out);

/// This reads elements that are `stride` bytes apart, and accepts only whole numbers.
bool convert(DType dtype, const uint8_t *elements, int64_t stride, std::span<int64_t> out);

} // namespace snncc::formats
