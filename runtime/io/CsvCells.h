// The cells of one line of a CSV file, and the numbers in them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace snncc::io {

using Cells = std::vector<std::string_view>;

/// Those that are least likely to be anything else come first. A space stands for a run of them.
inline constexpr std::string_view kDelimiters = "\t;|, ";

/// Gives the cells without the quotes and spaces around them, and without empty ones at the end.
void splitCells(std::string_view line, char delimiter, Cells &cells);

/// Takes a point or a comma ahead of the decimals, and "true" and "false" in any letter case.
std::optional<double> parseNumber(std::string_view cell);

/// As `parseNumber`, for a whole number, of which it keeps every digit.
std::optional<int64_t> parseInteger(std::string_view cell);

/// Whether the cell's point or comma may as well set thousands apart, as in "1,250".
bool mayGroupThousands(std::string_view cell);

/// By how many the numbers outweigh the other cells that are not empty.
int64_t leadOfNumbers(const Cells &cells);

/// The delimiter that makes the line look most like a row of numbers.
char guessDelimiter(std::string_view line);

} // namespace snncc::io
