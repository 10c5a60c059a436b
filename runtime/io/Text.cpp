#include "runtime/io/Text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>

namespace snncc::io {

std::string toText(double number) {
  if (std::isnan(number))
    return "NaN";
  if (number == std::floor(number) && std::abs(number) < 0x1p53)
    return toText(static_cast<int64_t>(number));
  const bool isFloat = static_cast<float>(number) == number;
  std::array<char, 32> text{};
  for (int digits = 6; digits <= std::numeric_limits<double>::max_digits10; ++digits) {
    std::snprintf(text.data(), text.size(), "%.*g", digits, number);
    const double reread = std::strtod(text.data(), nullptr);
    if ((isFloat ? static_cast<float>(reread) : reread) == number)
      break;
  }
  return text.data();
}

std::string toText(std::span<const int64_t> shape) {
  std::string sizes;
  for (const int64_t size : shape)
    appendItem(sizes, toText(size));
  return concat("[", sizes, "]");
}

void appendItem(std::string &list, std::string_view item) {
  list.append(list.empty() ? "" : ", ").append(item);
}

std::string counted(int64_t count, std::string_view noun) {
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

std::string cudaRelease(int64_t version) {
  return concat(version / 1000, ".", version % 1000 / 10);
}

std::string quote(std::string_view text) {
  constexpr size_t kLongest = 80;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return concat("'", shown, text.size() > kLongest ? "...'" : "'");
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

bool hasExtension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         equalsInAnyCase(path.substr(path.size() - extension.size()), extension);
}

} // namespace snncc::io
