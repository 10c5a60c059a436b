// Reads numbers from text, the same in any locale. Each function takes the whole text, or nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace snncc {

inline bool isDigit(char c) { return c >= '0' && c <= '9'; }

/// Takes digits, with or without a sign.
std::optional<int64_t> parseWhole(std::string_view text);

/// Takes a point or a comma ahead of the decimals, an exponent, "nan" and "inf".
std::optional<double> parseReal(std::string_view text);

/// Whether the number's point or comma may as well set thousands apart, as in "1,250".
bool mayGroupThousands(std::string_view text);

struct Decimal {
  /// A tie goes to the even number.
  int64_t nearest;
  bool isExact;
};

/// Gives "12", "0,25" or "1.5e+3" times ten to the `shift`, without going through a float.
std::optional<Decimal> parseDecimal(std::string_view text, int shift = 0);

} // namespace snncc
