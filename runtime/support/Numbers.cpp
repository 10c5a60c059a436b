#include "runtime/support/Numbers.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

namespace snncc {
namespace {

bool appendDigit(int64_t &number, int digit) {
  return !__builtin_mul_overflow(number, 10, &number) &&
         !__builtin_add_overflow(number, digit, &number);
}

} // namespace

std::optional<int64_t> parseWhole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-"))
    text.remove_prefix(1);
  int64_t number = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (problem != std::errc() || end != text.data() + text.size())
    return std::nullopt;
  return number;
}

std::optional<double> parseReal(std::string_view text) {
  std::string pointed(text);
  std::ranges::replace(pointed, ',', '.');
  char *end = nullptr;
  errno = 0;
  const double number = std::strtod(pointed.c_str(), &end);
  if (text.empty() || end != pointed.data() + text.size() ||
      (errno == ERANGE && std::isinf(number)))
    return std::nullopt;
  return number;
}

bool mayGroupThousands(std::string_view text) {
  text.remove_prefix(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  return text.size() >= 5 && text.size() <= 7 && !text.starts_with('0') &&
         text.find_first_of(".,") == text.size() - 4 &&
         std::ranges::count_if(text, isDigit) == std::ssize(text) - 1;
}

std::optional<Decimal> parseDecimal(std::string_view text, int shift) {
  constexpr int64_t kLargestExponent = 1000;

  const bool isNegative = text.starts_with('-');
  text.remove_prefix(isNegative || text.starts_with('+') ? 1 : 0);
  const std::string_view digits = text.substr(0, text.find_first_of("eE"));
  const std::optional<int64_t> exponent =
      digits.size() == text.size() ? 0 : parseWhole(text.substr(digits.size() + 1));
  const size_t point = std::min(digits.find_first_of(".,"), digits.size());
  const int64_t digitCount = std::ssize(digits) - (point < digits.size() ? 1 : 0);
  if (!exponent || *exponent > kLargestExponent || *exponent < -kLargestExponent ||
      digitCount == 0 || std::ranges::count_if(digits, isDigit) != digitCount)
    return std::nullopt;

  int64_t magnitude = 0;
  int tenths = 0;
  bool hasMore = false;
  // This counts the remaining digits that lie before the shifted point.
  int64_t ahead = static_cast<int64_t>(point) + *exponent + shift;
  for (const char c : digits) {
    if (!isDigit(c))
      continue;
    if (ahead > 0 && !appendDigit(magnitude, c - '0'))
      return std::nullopt;
    tenths = ahead == 0 ? c - '0' : tenths;
    hasMore |= ahead < 0 && c != '0';
    --ahead;
  }
  for (; ahead > 0; --ahead)
    if (!appendDigit(magnitude, 0))
      return std::nullopt;
  const bool roundsUp = tenths > 5 || (tenths == 5 && (hasMore || magnitude % 2 == 1));
  if (roundsUp && __builtin_add_overflow(magnitude, 1, &magnitude))
    return std::nullopt;
  return Decimal{isNegative ? -magnitude : magnitude, tenths == 0 && !hasMore};
}

} // namespace snncc
