#include "runtime/formats/csv/CsvCells.h"

#include "runtime/support/Numbers.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace snncc::formats {
namespace {

bool marksMissing(std::string_view cell) {
  // A spreadsheet's errors, such as #DIV/0! and #NAME?, are translated, but keep their form.
  return (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?'))) ||
         isOneOf(cell, {"NA", "N/A", "#N/A", "#NV", "<NA>", "null", "None", "missing", "\\N"});
}

int64_t leadOfNumbers(std::span<const std::string_view> cells) {
  int64_t lead = 0;
  for (const std::string_view cell : cells)
    lead += cell.empty() ? 0 : parseNumber(cell) || marksMissing(cell) ? 1 : -1;
  return lead;
}

} // namespace

bool isComment(std::string_view line) { return trim(line).starts_with("# ") || trim(line) == "#"; }

bool isBlank(std::string_view line, size_t columns) {
  return line.find_first_not_of("\t;|, \"") == std::string_view::npos &&
         (columns != 1 || trim(line) != "\"\"");
}

bool mayLackValues(std::string_view blankLine, size_t columns) {
  return columns == 1 || blankLine.find_first_not_of(' ') != std::string_view::npos;
}

Cells splitCells(std::string_view line, char delimiter, Cells cells) {
  cells.clear();
  for (size_t start = 0, end = 0; start < line.size(); start = ++end) {
    for (bool inQuotes = false; end < line.size() && (inQuotes || line[end] != delimiter); ++end)
      inQuotes ^= line[end] == '"';
    const std::string_view cell = trim(line.substr(start, end - start));
    const bool isQuoted = cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"');
    if (delimiter != ' ' || !cell.empty())
      cells.push_back(isQuoted ? trim(cell.substr(1, cell.size() - 2)) : cell);
  }
  while (!cells.empty() && cells.back().empty())
    cells.pop_back();
  return cells;
}

std::optional<double> parseNumber(std::string_view cell) {
  return isOneOf(cell, {"true", "false"}) ? equalsInAnyCase(cell, "true") : parseReal(cell);
}

bool looksLikeValue(std::string_view cell) {
  // Beyond ASCII, these are a minus, a dash, two no-break spaces, the euro and the pound.
  const size_t start = cell.find_first_not_of("+-.,'<>=~$? \u2212\u2013\u00A0\u202F\u20AC\u00A3");
  const bool holdsWord = !std::ranges::search_n(cell, 4, true, {}, isLetter).empty();
  return parseNumber(cell) || marksMissing(cell) ||
         (start < cell.size() ? isDigit(cell[start]) && !holdsWord : !cell.empty());
}

char guessDelimiter(std::string_view line) {
  // The comma wins where it stands beside an empty cell, as in ",0" and "1,".
  const bool hasEmptyCell = (line.starts_with(',') || line.ends_with(',')) && parseNumber(line);
  return hasEmptyCell ? ',' : std::ranges::max(kDelimiters, {}, [&](char delimiter) {
    return leadOfNumbers(splitCells(line.substr(0, 1 << 16), delimiter));
  });
}

bool isRow(const Cells &cells) {
  // The first cell may be a date that indexes the row.
  const auto first = std::ranges::find_if_not(cells, &std::string_view::empty);
  return first == cells.end() ||
         (looksLikeValue(*first) &&
          (leadOfNumbers(cells) > 0 || leadOfNumbers({first + 1, cells.end()}) > 0));
}

} // namespace snncc::formats
