// The cells of one line of a CSV file, and the numbers in them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace snncc::io {

using Cells = std::vector<std::string_view>;

/// Those that are least likely to be anything else come first. A space stands for a run of them.
inline constexpr std::string_view kDelimiters = "\t;|, ";

/// Without the space, it may be a spreadsheet's "#N/A", whose row must not vanish.
bool isComment(std::string_view line);

/// Whether no cell holds anything. In a single column, `""` is a missing value instead.
bool isBlank(std::string_view line, int64_t columns);

/// Whether a blank line may as well be a row whose values are all missing.
bool mayLackValues(std::string_view line, int64_t columns);

/// Gives the cells without the quotes and spaces around them, and without empty ones at the end.
void splitCells(std::string_view line, char delimiter, Cells &cells);

/// Takes a point or a comma ahead of the decimals, and "true" and "false" in any letter case.
std::optional<double> parseNumber(std::string_view cell);

/// As `parseNumber`, for a whole number, of which it keeps every digit.
std::optional<int64_t> parseInteger(std::string_view cell);

/// The nearest whole number to a decimal one times ten to the `shift`.
std::optional<int64_t> parseScaled(std::string_view cell, int shift);

/// Whether the cell's point or comma may as well set thousands apart, as in "1,250".
bool mayGroupThousands(std::string_view cell);

/// Whether it is a number, marks a missing one, or starts like one and holds no word.
bool looksLikeValue(std::string_view cell);

/// Ends an error about a cell that is not a number: " holds 'x', but must be a number".
std::string describeNoNumber(std::string_view cell);

/// pandas heads columns that have no names with 0, 1, 2 and so on. People count from 1.
bool areColumnNumbers(std::span<const std::string_view> cells);

/// By how many the numbers, missing ones included, outweigh the other cells that are not empty.
int64_t leadOfNumbers(std::span<const std::string_view> cells);

/// The delimiter that makes the line look most like a row of numbers.
char guessDelimiter(std::string_view line);

} // namespace snncc::io
