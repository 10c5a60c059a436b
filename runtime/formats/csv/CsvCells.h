// The cells of one line of a CSV file, and the numbers in them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace snncc::formats {

using Cells = std::vector<std::string_view>;

/// Those least likely to be anything but a delimiter come first. A space stands for a run of them.
inline constexpr std::string_view kDelimiters = "\t;|, ";

inline constexpr std::string_view kGiveRows = "give each step a row, or head events with t,x,y,p";

/// A comment needs its space, or a row that starts with a spreadsheet's "#N/A" would vanish.
bool isComment(std::string_view line);

/// Whether no cell holds anything. In a single column, `""` is a missing value instead.
bool isBlank(std::string_view line, size_t columns);

/// Spreadsheets write a blank row just as pandas writes a row of NaNs.
bool mayLackValues(std::string_view blankLine, size_t columns);

/// Drops the quotes and spaces around cells, and empty cells at the end. It reuses `cells`.
Cells splitCells(std::string_view line, char delimiter, Cells cells = {});

/// Takes a point or a comma ahead of the decimals, and "true" and "false".
std::optional<double> parseNumber(std::string_view cell);

/// Whether the cell is a number, marks a missing one, or is a number with a short unit, as "50%".
bool looksLikeValue(std::string_view cell);

/// Gives the delimiter that finds the most numbers in the line.
char guessDelimiter(std::string_view line);

/// Whether the cells are mostly numbers, so that no title could have them.
bool isRow(const Cells &cells);

} // namespace snncc::formats
