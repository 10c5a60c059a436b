#include "tests/gpusim/ptx/Type.h"

#include <utility>

namespace gpusim {

std::optional<Type> parseType(std::string_view name) {
  static constexpr std::pair<std::string_view, Type> kTypes[] = {
      {"b8", {Type::Bits, 8}},
      {"b16", {Type::Bits, 16}},
      {"b32", {Type::Bits, 32}},
      {"b64", {Type::Bits, 64}},
      {"u8", {Type::Unsigned, 8}},
      {"u16", {Type::Unsigned, 16}},
      {"u32", {Type::Unsigned, 32}},
      {"u64", {Type::Unsigned, 64}},
      {"s8", {Type::Signed, 8}},
      {"s16", {Type::Signed, 16}},
      {"s32", {Type::Signed, 32}},
      {"s64", {Type::Signed, 64}},
      {"f16", {Type::Float, 16}},
      {"f32", {Type::Float, 32}},
      {"f64", {Type::Float, 64}},
      {"u16x2", {Type::Unsigned, 32, true}},
      {"s16x2", {Type::Signed, 32, true}},
      {"f16x2", {Type::Float, 32, true}},
      {"f32x2", {Type::Float, 64, true}},
      {"pred", {Type::Predicate, 1}},
  };
  for (auto [typeName, type] : kTypes)
    if (typeName == name)
      return type;
  return std::nullopt;
}

} // namespace gpusim
