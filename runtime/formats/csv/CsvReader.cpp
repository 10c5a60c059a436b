#include "runtime/formats/csv/CsvReader.h"

#include "runtime/formats/events/Ticks.h"
#include "runtime/support/Numbers.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace snncc::formats {

CsvReader::CsvReader(Lines lines, const Port &port, std::string_view earlierHeader)
    : text(std::move(lines)), head(readCsvHead(text, port, earlierHeader)), kind(port.kind) {
  const Cells first = splitCells(head.firstRow.value_or(""), head.delimiter);
  mayHaveReadHeader = text.number() == 1 && (first == Cells{"0"} || first == Cells{"0", "1"});
}

std::optional<std::string_view> CsvReader::nextRow() {
  auto line = head.firstRow ? std::exchange(head.firstRow, std::nullopt) : text.next();
  for (; line && (isBlank(*line, head.columns) || isComment(*line)); line = text.next())
    if (!head.emptyRow && !isComment(*line) && mayLackValues(*line, head.columns))
      head.emptyRow = text.number();
  if (!line || head.fields)
    return line;
  if (head.emptyRow && notes.empty())
    notes.push_back(fmt::format("line {}: rows without values, such as this, are passed over; if "
                                "they are steps, fill them in",
                                head.emptyRow));
  if (++rows == 2 && mayHaveReadHeader &&
      line->find_first_of(head.delimiter == ',' ? "." : ".,") < line->size())
    notes.emplace_back("the first row is read as a step; if it is a header, remove it");
  return line;
}

std::optional<Event> CsvReader::nextEvent(TimeUnit unit) {
  const std::optional<std::string_view> line = nextRow();
  if (!line)
    return std::nullopt;
  cells = splitCells(*line, head.delimiter, std::move(cells));
  if (cells.size() > head.columns)
    throw text.error(
        fmt::format("the row has {} values, but the header names {}", cells.size(), head.columns));
  cells.resize(head.columns);
  Event event;
  for (const auto &[name, member, column] : head.fields->present)
    event.*member = fieldOf(name, cells[column], name == "t" ? unit : TimeUnit::Microsecond);
  return event;
}

int64_t CsvReader::fieldOf(std::string_view name, std::string_view cell, TimeUnit unit) {
  if (const std::optional<int64_t> whole = parseWhole(cell); whole && !takesDecimals(unit))
    return *whole;
  if (isOneOf(cell, {"true", "false"}) && name != "t")
    return equalsInAnyCase(cell, "true");
  const std::string_view advice = name == "t" ? adviseOnBadTime(unit) : "";
  const auto number = parseDecimal(cell, static_cast<int>(std::log10(ticksIn(unit))));
  if (!takesDecimals(unit) && mayGroupThousands(cell))
    throw text.error(fmt::format("{} is {}, which may be thousands or decimals", name, quote(cell)),
                     advice);
  if (!number || (!number->isExact && !takesDecimals(unit)))
    throw text.error(fmt::format("{} is {}, but must be {}", name,
                                 cell.empty() ? "missing" : quote(cell), describeValidTime(unit)),
                     advice);
  checkDecimalMark(cell);
  return number->nearest;
}

bool CsvReader::nextStep(uint8_t *out) {
  const std::optional<std::string_view> line = nextRow();
  if (!line || !out)
    return line.has_value();
  cells = splitCells(*line, head.delimiter, std::move(cells));
  cells.resize(std::max<size_t>(cells.size(), 1)); // The row was "", a missing value.
  const size_t channels = head.columns - head.skipped.size();
  if (cells.size() != head.columns)
    throw text.error(fmt::format("the row has {}, but a step of the model has {}",
                                 counted(cells.size() - head.skipped.size(), "value"), channels),
                     "give each channel a column, with semicolons between decimal commas; or head "
                     "events with t,x,y,p");
  for (const size_t column : std::views::reverse(head.skipped))
    cells.erase(cells.begin() + column);

  for (size_t channel = 0; const std::string_view cell : cells) {
    const auto position = [&] {
      return fmt::format("sample 0, step {}, channel {}", rows - 1, channel);
    };
    const auto value = cell.size() == 1 && isDigit(cell[0]) ? cell[0] - '0' : parseNumber(cell);
    if (!value)
      throw text.error(fmt::format("{} holds {}, but must be a number in ASCII", position(),
                                   cell.empty() ? "nothing" : quote(cell)));
    checkDecimalMark(cell);
    if (!admits(kind, *value))
      throw text.error(describeBadValue(kind, position(), *value), adviseOnBadValue(kind, *value));
    storeValue(kind, out, channel++, static_cast<float>(*value));
  }
  return true;
}

/// Semicolons between the columns are the custom where a comma marks decimals.
void CsvReader::checkDecimalMark(std::string_view cell) {
  const size_t at = cell.find_first_of(".,");
  if (at == std::string_view::npos || cell[at] == decimalMark)
    return;
  const auto showsMark = [&](std::string_view other) {
    return other.find(cell[at]) != std::string_view::npos && !mayGroupThousands(other);
  };
  const bool isUsual = cell[at] == (head.delimiter == ';' ? ',' : '.');
  if (decimalMark || (!isUsual && std::ranges::none_of(cells, showsMark)))
    throw text.error(quote(cell) + (decimalMark ? " follows numbers with another decimal mark"
                                                : " may be thousands or decimals"),
                     "use decimal points between commas or decimal commas between semicolons, and "
                     "no mark between the thousands");
  decimalMark = cell[at];
}

} // namespace snncc::formats
