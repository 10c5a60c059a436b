// The element types of arrays, and conversion from them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace snncc::io {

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

/// In bytes.
int64_t sizeOf(DType dtype);

/// As NumPy has it, such as "float32".
std::string_view nameOf(DType dtype);

/// As a .npy header has it after the byte order, such as "f4". Empty where NumPy lacks the type.
std::string_view codeOf(DType dtype);
std::optional<DType> dtypeOf(std::string_view code);

/// Exact for every value.
float halfToFloat(uint16_t bits);

/// These fill `out` from adjacent little-endian elements at any alignment, and return whether every
/// value fits. Bytes take whole numbers from 0 to 255. Floats and doubles round to nearest, and
/// take all but a finite value that would become infinite.
bool convert(DType dtype, const uint8_t *elements, std::span<uint8_t> out);
bool convert(DType dtype, const uint8_t *elements, std::span<float> out);
bool convert(DType dtype, const uint8_t *elements, std::span<double> out);

/// For elements that are `stride` bytes apart. It takes whole numbers only.
bool convert(DType dtype, const uint8_t *elements, int64_t stride, std::span<int64_t> out);

} // namespace snncc::io
