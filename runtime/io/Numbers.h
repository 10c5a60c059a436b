// Reads numbers from text, the same in any locale. Each function takes the whole text, or nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace snncc::io {

inline bool isDigit(char c) { return c >= '0' && c <= '9'; }

/// Digits, with or without a sign.
std::optional<int64_t> parseWhole(std::string_view text);

struct Decimal {
  /// A tie goes to the even number.
  int64_t nearest;
  bool isExact;
};

/// Such as "12", "0.25" or "1.5e+3", times ten to the `shift`, without going through a float.
std::optional<Decimal> parseDecimal(std::string_view text, int shift = 0);

} // namespace snncc::io
