#include "runtime/io/CsvCells.h"

#include "runtime/io/Numbers.h"
#include "runtime/io/Text.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdlib>

namespace snncc::io {
namespace {

std::string_view unquote(std::string_view cell) {
  const bool isQuoted = cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"');
  return isQuoted ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

std::string withDecimalPoint(std::string_view cell) {
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  return text;
}

std::optional<int64_t> parsePlainInteger(std::string_view cell) {
  if (cell.size() == 1 && isDigit(cell[0]))
    return cell[0] - '0';
  if (equalsInAnyCase(cell, "true"))
    return 1;
  return equalsInAnyCase(cell, "false") ? 0 : parseWhole(cell);
}

bool isAscii(char c) { return static_cast<unsigned char>(c) < 0x80; }

bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool marksMissing(std::string_view cell) {
  // A spreadsheet's errors, such as #DIV/0! and #NAME?, are translated, but keep their form.
  if (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')))
    return true;
  return std::ranges::any_of(std::array{"NA", "N/A", "#N/A", "#NV", "<NA>", "null", "None", "nil",
                                        "missing", "undefined", "\\N"},
                             [&](const char *mark) { return equalsInAnyCase(cell, mark); });
}

bool startsLikeNumber(std::string_view cell) {
  // Beyond ASCII: a minus, a dash, two no-break spaces, the euro and the pound.
  constexpr std::string_view kAhead = "+-.,'<>=~$ \u2212\u2013\u00A0\u202F\u20AC\u00A3";
  while (!cell.empty() && !isDigit(cell.front())) {
    const size_t length = printableLength(cell);
    if (length == 0 || kAhead.find(cell.substr(0, length)) == std::string_view::npos)
      return false;
    cell.remove_prefix(length);
  }
  return !cell.empty();
}

/// Fewer letters may be a unit.
bool holdsWord(std::string_view cell) {
  constexpr int kShortestWord = 4;
  return !std::ranges::search_n(cell, kShortestWord, true, {}, isLetter).empty();
}

} // namespace

bool isComment(std::string_view line) { return trim(line).starts_with("# ") || trim(line) == "#"; }

bool isBlank(std::string_view line, int64_t columns) {
  return line.find_first_not_of("\t;|, \"") == std::string_view::npos &&
         (columns != 1 || trim(line) != "\"\"");
}

bool mayLackValues(std::string_view line, int64_t columns) {
  return columns == 1 || line.find_first_not_of(' ') != std::string_view::npos;
}

void splitCells(std::string_view line, char delimiter, Cells &cells) {
  cells.clear();
  for (size_t start = 0, end = 0; start < line.size(); start = ++end) {
    for (bool inQuotes = false; end < line.size() && (inQuotes || line[end] != delimiter); ++end)
      inQuotes ^= line[end] == '"';
    const std::string_view cell = trim(line.substr(start, end - start));
    if (delimiter != ' ' || !cell.empty())
      cells.push_back(unquote(cell));
  }
  while (!cells.empty() && cells.back().empty())
    cells.pop_back();
}

std::optional<double> parseNumber(std::string_view cell) {
  // An integer would lose the sign of -0.
  if (const std::optional<int64_t> whole = parsePlainInteger(cell); whole && cell[0] != '-')
    return static_cast<double>(*whole);
  const std::string text = withDecimalPoint(cell);
  char *end = nullptr;
  errno = 0;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || end != text.c_str() + text.size() || (errno == ERANGE && std::isinf(number)))
    return std::nullopt;
  return number;
}

std::optional<int64_t> parseInteger(std::string_view cell) {
  if (const std::optional<int64_t> whole = parsePlainInteger(cell))
    return whole;
  const std::optional<Decimal> number = parseDecimal(withDecimalPoint(cell));
  return number && number->isExact ? std::optional(number->nearest) : std::nullopt;
}

std::optional<int64_t> parseScaled(std::string_view cell, int shift) {
  const std::optional<Decimal> number = parseDecimal(withDecimalPoint(cell), shift);
  return number ? std::optional(number->nearest) : std::nullopt;
}

bool mayGroupThousands(std::string_view cell) {
  cell.remove_prefix(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0);
  if (cell.size() < 5 || cell.size() > 7 || cell.starts_with('0'))
    return false;
  const char mark = cell[cell.size() - 4];
  return (mark == '.' || mark == ',') &&
         std::ranges::count_if(cell, isDigit) == std::ssize(cell) - 1;
}

bool looksLikeValue(std::string_view cell) {
  // These marks also adorn titles, so `leadOfNumbers` does not count them.
  if (cell == "-" || cell == "--" || cell == "?" || cell == ".")
    return true;
  return parseNumber(cell) || marksMissing(cell) || (startsLikeNumber(cell) && !holdsWord(cell));
}

std::string describeNoNumber(std::string_view cell) {
  return concat(" holds ", cell.empty() ? "nothing" : quote(cell), ", but must be a number",
                std::ranges::all_of(cell, isAscii) ? "" : " whose signs and spaces are ASCII");
}

bool areColumnNumbers(std::span<const std::string_view> cells) {
  int64_t column = !cells.empty() && cells.front() == "1" ? 1 : 0;
  return std::ranges::all_of(cells, [&](auto cell) { return cell == toText(column++); });
}

int64_t leadOfNumbers(std::span<const std::string_view> cells) {
  int64_t lead = 0;
  for (const std::string_view cell : cells)
    lead += cell.empty() ? 0 : parseNumber(cell) || marksMissing(cell) ? 1 : -1;
  return lead;
}

char guessDelimiter(std::string_view line) {
  constexpr size_t kInspected = 1 << 16;
  // This comma is ahead of an empty cell, not of decimals.
  if (line.ends_with(',') && parseNumber(line))
    return ',';
  Cells cells;
  return std::ranges::max(kDelimiters, {}, [&](char delimiter) {
    splitCells(line.substr(0, kInspected), delimiter, cells);
    return leadOfNumbers(cells);
  });
}

} // namespace snncc::io
