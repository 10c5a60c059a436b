// The types of PTX, and the C++ types that stand for them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

namespace gpusim {

struct Type {
  enum Kind : uint8_t { Bits, Unsigned, Signed, Float, Predicate };

  bool operator==(const Type &) const = default;
  uint32_t bytes() const { return bits / 8; }
  bool isInteger() const { return kind == Unsigned || kind == Signed; }
  bool isHalf() const { return kind == Float && bits == (isPair ? 32 : 16); }

  Kind kind;
  uint8_t bits; ///< This is the width of the whole value: 32 for f16x2.
  bool isPair = false;
};

/// Reads a name such as "u32" or "f16x2".
std::optional<Type> parseType(std::string_view name);

struct Half {
  uint16_t bits;
};

/// Two values packed into one register.
template <class T> struct Pair {
  T low, high;
};

template <class T> constexpr bool kIsPair = false;
template <class T> constexpr bool kIsPair<Pair<T>> = true;

template <class T> struct Unpaired {
  using Element = T;
};
template <class T> struct Unpaired<Pair<T>> {
  using Element = T;
};
template <class T> using ElementOf = Unpaired<T>::Element;

/// Unsigned C++ types stand for both the unsigned and the untyped PTX types.
template <class T> constexpr Type typeOf() {
  using Element = ElementOf<T>;
  if constexpr (std::is_same_v<T, bool>)
    return {Type::Predicate, 1};
  else if constexpr (std::is_integral_v<Element>)
    return {std::is_signed_v<Element> ? Type::Signed : Type::Bits, 8 * sizeof(T), kIsPair<T>};
  else
    return {Type::Float, 8 * sizeof(T), kIsPair<T>};
}

} // namespace gpusim
