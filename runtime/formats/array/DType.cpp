#include "runtime/formats/array/DType.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>

namespace snncc::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

struct Traits {
  std::string_view name;
  int64_t size;
  std::string_view code;
};

/// The entries are in the order of DType.
constexpr std::array<Traits, 13> kTraits{{{"bool", 1, "b1"},
                                          {"int8", 1, "i1"},
                                          {"int16", 2, "i2"},
                                          {"int32", 4, "i4"},
                                          {"int64", 8, "i8"},
                                          {"uint8", 1, "u1"},
                                          {"uint16", 2, "u2"},
                                          {"uint32", 4, "u4"},
                                          {"uint64", 8, "u8"},
                                          {"float16", 2, "f2"},
                                          {"bfloat16", 2, ""},
                                          {"float32", 4, "f4"},
                                          {"float64", 8, "f8"}}};

// The stored types that C++ lacks.
enum class Bool : uint8_t {};
enum class Float16 : uint16_t {};
enum class BFloat16 : uint16_t {};

template <typename Number> Number valueOf(Number stored) { return stored; }
uint8_t valueOf(Bool stored) { return stored != Bool{}; }
float valueOf(Float16 stored) { return halfToFloat(static_cast<uint16_t>(stored)); }
float valueOf(BFloat16 stored) { return std::bit_cast<float>(static_cast<uint32_t>(stored) << 16); }

/// Returns whether the value fits. Free of branches, so that loops over it vectorise.
template <typename From, typename To> bool narrow(From value, To &out) {
  if constexpr (std::is_same_v<To, uint8_t> && std::is_floating_point_v<From>) {
    const From low = value > 0 ? value : 0;
    const auto whole = static_cast<int32_t>(low < 255 ? low : 255);
    out = static_cast<To>(whole);
    return static_cast<From>(whole) == value;
  } else if constexpr (std::is_same_v<To, uint8_t>) {
    out = static_cast<To>(value);
    return static_cast<uint64_t>(value) <= 255;
  } else if constexpr (std::is_same_v<To, int64_t> && std::is_floating_point_v<From>) {
    out = static_cast<To>(std::abs(value) < From{0x1p63} ? value : 0);
    return static_cast<From>(out) == value;
  } else if constexpr (std::is_same_v<To, int64_t> && std::is_same_v<From, uint64_t>) {
    out = static_cast<To>(value);
    return out >= 0;
  } else if constexpr (std::is_same_v<To, float> && std::is_same_v<From, double>) {
    out = static_cast<To>(value);
    return std::isfinite(out) == std::isfinite(value);
  } else {
    out = static_cast<To>(value); // NOLINT(bugprone-signed-char-misuse): an int8 is a number.
    return true;
  }
}

/// Only whole numbers come with a stride. For the others it is a constant, so that they vectorise.
template <typename Stored, typename To>
bool convertAll(const uint8_t *elements, int64_t stride, std::span<To> out) {
  if constexpr (!std::is_same_v<To, int64_t>)
    stride = sizeof(Stored);
  unsigned misfits = 0;
  for (size_t i = 0; i < out.size(); ++i) {
    Stored stored;
    std::memcpy(&stored, elements + i * stride, sizeof(Stored));
    misfits |= !narrow(valueOf(stored), out[i]);
  }
  return misfits == 0;
}

template <typename To>
bool dispatch(DType dtype, const uint8_t *elements, std::span<To> out, int64_t stride = 0) {
  // The entries are in the order of DType.
  static constexpr std::array kConverters{
      convertAll<Bool, To>,     convertAll<int8_t, To>,   convertAll<int16_t, To>,
      convertAll<int32_t, To>,  convertAll<int64_t, To>,  convertAll<uint8_t, To>,
      convertAll<uint16_t, To>, convertAll<uint32_t, To>, convertAll<uint64_t, To>,
      convertAll<Float16, To>,  convertAll<BFloat16, To>, convertAll<float, To>,
      convertAll<double, To>};
  static_assert(kConverters.size() == kTraits.size());
  return kConverters[static_cast<size_t>(dtype)](elements, stride, out);
}

} // namespace

int64_t sizeOf(DType dtype) { return kTraits[static_cast<size_t>(dtype)].size; }

std::string_view nameOf(DType dtype) { return kTraits[static_cast<size_t>(dtype)].name; }

std::string_view codeOf(DType dtype) { return kTraits[static_cast<size_t>(dtype)].code; }

std::optional<DType> dtypeOf(std::string_view code) {
  const auto found = std::ranges::find(kTraits, code, &Traits::code);
  if (code.empty() || found == kTraits.end())
    return std::nullopt;
  return static_cast<DType>(found - kTraits.begin());
}

float halfToFloat(uint16_t bits) {
  const uint32_t sign = (bits & 0x8000U) << 16;
  const int32_t magnitude = bits & 0x7fff;
  const bool isDenormal = magnitude < 0x0400;
  const bool isFinite = magnitude < 0x7c00;
  const uint32_t rebiased = (magnitude << 13) + ((isFinite ? 127 - 15 : 255 - 31) << 23);
  const auto denormal = std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  return std::bit_cast<float>(sign | (isDenormal ? denormal : rebiased));
}

bool convert(DType dtype, const uint8_t *elements, std::span<uint8_t> out) {
  return dispatch(dtype, elements, out);
}

bool convert(DType dtype, const uint8_t *elements, std::span<float> out) {
  return dispatch(dtype, elements, out);
}

bool convert(DType dtype, const uint8_t *elements, std::span<double> out) {
  return dispatch(dtype, elements, out);
}

bool convert(DType dtype, const uint8_t *elements, int64_t stride, std::span<int64_t> out) {
  return dispatch(dtype, elements, out, stride);
}

} // namespace snncc::formats
