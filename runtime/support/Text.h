// Helpers for messages, which fmt builds, and for the words in a file.
#pragma once

// Locales would add iostreams to every library, and no output depends on one.
#define FMT_USE_LOCALE 0
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace snncc {

/// Uses as few digits as identify the value, which is taken for a float if it fits one exactly.
std::string describeNumber(double number);

/// Adds an item to a list that commas separate.
void appendItem(std::string &list, std::string_view item);

/// Gives "1 step" or "7 steps".
std::string counted(int64_t count, std::string_view noun);

/// Names a release of CUDA: "12.2" for 12020.
std::string cudaRelease(int64_t version);

/// Returns the first character's length in bytes, or zero if it is a control or is not UTF-8.
size_t printableLength(std::string_view text);

/// Quotes text that came from a file: shortened, and with what is not printable UTF-8 masked.
std::string quote(std::string_view text);

/// Drops the spaces, tabs and line ends around the text.
std::string_view trim(std::string_view text);

inline bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Both of these ignore letter case.
bool equalsInAnyCase(std::string_view first, std::string_view second);
bool isOneOf(std::string_view word, std::span<const std::string_view> words);
inline bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return isOneOf(word, std::span(words));
}

/// Whether a path ends in an extension such as ".npy", in any letter case.
bool hasExtension(std::string_view path, std::string_view extension);

} // namespace snncc
