#include "runtime/support/Text.h"

#include <fmt/format-inl.h>

#include <algorithm>
#include <bit>
#include <cmath>

// fmt comes without a static library, so its compiled part is built here.
template auto fmt::detail::dragonbox::to_decimal(float) noexcept -> decimal_fp<float>;
template auto fmt::detail::dragonbox::to_decimal(double) noexcept -> decimal_fp<double>;
template auto fmt::detail::thousands_sep_impl(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl(locale_ref) -> char;

namespace snncc {

size_t printableLength(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  const size_t length = std::countl_one(lead);
  if (length == 0)
    return lead >= ' ' && lead != 0x7f ? 1 : 0;
  if (length < 2 || length > 4 || length > text.size())
    return 0;
  uint32_t code = lead & 0x7f >> length;
  for (const uint8_t byte : text.substr(1, length - 1)) {
    if (std::countl_one(byte) != 1)
      return 0;
    code = code << 6 | (byte & 0x3f);
  }
  const uint32_t least = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
  const bool isSurrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least && code <= 0x10ffff && !isSurrogate ? length : 0;
}

std::string describeNumber(double number) {
  if (std::isnan(number))
    return "NaN";
  if (number == std::floor(number) && std::abs(number) < 0x1p53)
    return fmt::to_string(static_cast<int64_t>(number));
  const auto narrow = static_cast<float>(number);
  return narrow == number ? fmt::to_string(narrow) : fmt::to_string(number);
}

void appendItem(std::string &list, std::string_view item) {
  list.append(list.empty() ? "" : ", ").append(item);
}

std::string counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string cudaRelease(int64_t version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string quote(std::string_view text) {
  constexpr size_t kLongest = 80;
  std::string shown;
  while (!text.empty() && shown.size() < kLongest) {
    const size_t length = printableLength(text);
    shown += length > 0 ? text.substr(0, length) : "?";
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return fmt::format("'{}{}", shown, text.empty() ? "'" : "...'");
}

std::string_view trim(std::string_view text) {
  const auto isSpace = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && isSpace(text.front()))
    text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back()))
    text.remove_suffix(1);
  return text;
}

bool equalsInAnyCase(std::string_view first, std::string_view second) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(first, second, {}, lower, lower);
}

bool isOneOf(std::string_view word, std::span<const std::string_view> words) {
  return std::ranges::any_of(words, [&](auto known) { return equalsInAnyCase(word, known); });
}

bool hasExtension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         equalsInAnyCase(path.substr(path.size() - extension.size()), extension);
}

} // namespace snncc
