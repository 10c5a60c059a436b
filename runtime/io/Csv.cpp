#include "runtime/io/Csv.h"

#include "runtime/io/Text.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace snncc::io {
namespace {

constexpr std::string_view kThousands = "write numbers without a mark between the thousands";

} // namespace

CsvReader::CsvReader(Lines lines, const Port &port, std::string_view earlierHeader)
    : text(std::move(lines)), kind(port.kind), channels(elementCount(port.shape)),
      head(CsvHead::read(text, port, earlierHeader)) {
  if (head.fields || !head.firstRow)
    return;
  noteEmptyRow(head.emptyRow);
  splitCells(*head.firstRow, head.delimiter, cells);
  // So few numbers are an everyday step, unless the next row is written with decimals.
  mayHaveReadHeader = head.header.empty() && kind == ValueKind::Real && channels <= 2 &&
                      std::ssize(cells) == channels && areColumnNumbers(cells) && cells[0] == "0";
}

void CsvReader::noteColumnNumbers() {
  head.notes.emplace_back("the first row numbers the columns from 0, and is read as a step; if it "
                          "is a header, remove it");
}

/// Spreadsheets write a blank row just as pandas writes a row of NaNs.
void CsvReader::noteEmptyRow(std::string_view position) {
  if (!position.empty() && !head.fields && !std::exchange(hasNotedEmptyRow, true))
    head.notes.push_back(concat(position, ": rows without values, such as this, are passed over; "
                                          "if they are steps, fill them in"));
}

std::optional<std::string_view> CsvReader::nextLine() {
  if (head.firstRow)
    return std::exchange(head.firstRow, std::nullopt);
  const int64_t columns = head.fields ? head.eventColumns : channels;
  std::string emptyRow;
  while (const std::optional<std::string_view> line = text.next()) {
    if (isBlank(*line, columns)) {
      if (emptyRow.empty() && mayLackValues(*line, columns))
        emptyRow = text.position();
    } else if (!isComment(*line)) {
      noteEmptyRow(emptyRow);
      if (std::exchange(mayHaveReadHeader, false) &&
          line->find_first_of(head.delimiter == ',' ? "." : ".,") != std::string_view::npos)
        noteColumnNumbers();
      return line;
    }
  }
  return std::nullopt;
}

bool CsvReader::nextRow() {
  const std::optional<std::string_view> line = nextLine();
  if (line)
    splitCells(*line, head.delimiter, cells);
  return line.has_value();
}

bool CsvReader::skipStep() {
  ++step;
  return nextLine().has_value();
}

std::optional<Event> CsvReader::nextEvent(TimeUnit unit) {
  if (!nextRow())
    return std::nullopt;
  if (std::ssize(cells) > head.eventColumns)
    throw text.error(concat("the row has ", counted(std::ssize(cells), "value"),
                            ", but the header names ", head.eventColumns));
  cells.resize(head.eventColumns);
  Event event;
  for (const auto &[name, member, column] : head.fields->present)
    event.*member =
        member == &Event::t ? timeOf(cells[column], unit) : wholeNumberOf(name, cells[column]);
  return event;
}

int64_t CsvReader::wholeNumberOf(std::string_view name, std::string_view cell) const {
  const std::string_view advice = name == "t" ? adviseOnBadTime(TimeUnit::Microsecond) : "";
  if (mayGroupThousands(cell))
    throw text.error(concat(name, " is ", quote(cell), ", which may be thousands or decimals"),
                     concat(kThousands, advice.empty() ? "" : ", and ", advice));
  const std::optional<int64_t> value = parseInteger(cell);
  if (!value)
    throw text.error(concat(name, " is ", cell.empty() ? "missing" : quote(cell),
                            ", but must be a whole number"),
                     advice.empty() ? "the header names a time and x, so the rows are events; for "
                                      "steps, keep only the time and the model's inputs"
                                    : advice);
  return *value;
}

int64_t CsvReader::timeOf(std::string_view cell, TimeUnit unit) {
  if (!takesDecimals(unit))
    return wholeNumberOf("t", cell);
  const std::optional<int64_t> ticks = parseScaled(cell, unit == TimeUnit::Second ? 9 : 6);
  if (!ticks)
    throw text.error(concat("t is ", cell.empty() ? "missing" : quote(cell), ", but must be ",
                            describeValidTime(unit)),
                     adviseOnBadTime(unit));
  checkDecimalMark(cell);
  return *ticks;
}

bool CsvReader::nextStep(uint8_t *out) {
  if (!nextRow())
    return false;
  if (head.timeColumn && *head.timeColumn < std::ssize(cells))
    cells.erase(cells.begin() + *head.timeColumn);
  // The row was `""`, a missing value.
  if (cells.empty())
    cells.resize(head.indexColumns + channels);
  if (const int64_t count = std::ssize(cells) - head.indexColumns; count != channels)
    throw text.error(
        concat("the row has ", counted(count, "value"), ", but a step of the model has ", channels),
        head.delimiter == ',' && count > channels && count <= 2 * channels
            ? "give each channel a column; with decimal commas, separate the columns by semicolons"
            : "give each step a row and each channel a column, or head events with t,x,y,p");
  for (int64_t channel = 0; channel < channels; ++channel) {
    const double value = valueOf(channel);
    if (kind == ValueKind::Real) {
      const auto real = static_cast<float>(value);
      std::memcpy(out + channel * sizeof(real), &real, sizeof(real));
    } else {
      out[channel] = static_cast<uint8_t>(value);
    }
  }
  ++step;
  return true;
}

double CsvReader::valueOf(int64_t channel) {
  const std::string_view cell = cells[head.indexColumns + channel];
  if (cell == "0" || cell == "1")
    return cell[0] - '0';
  const auto position = [&] { return concat("sample 0, step ", step, ", channel ", channel); };
  const std::optional<double> value = parseNumber(cell);
  if (!value)
    throw text.error(concat(position(), describeNoNumber(cell)));
  checkDecimalMark(cell);
  if (!admits(kind, *value))
    throw text.error(describeBadValue(kind, position(), *value), adviseOnBadValue(kind, *value));
  return *value;
}

/// Semicolons between the columns are the custom where a comma marks decimals.
void CsvReader::checkDecimalMark(std::string_view cell) {
  const size_t at = cell.find_first_of(".,");
  if (at == std::string_view::npos || cell[at] == decimalMark)
    return;
  if (decimalMark != 0)
    throw text.error(
        concat(quote(cell), " follows numbers whose decimal mark is ", quote({&decimalMark, 1})),
        concat("use one decimal mark, and ", kThousands));
  const auto isClearlyDecimal = [&](std::string_view other) {
    return other.find(cell[at]) != std::string_view::npos && !mayGroupThousands(other);
  };
  if (cell[at] != (head.delimiter == ';' ? ',' : '.') &&
      std::ranges::none_of(std::span(cells).subspan(head.indexColumns), isClearlyDecimal))
    throw text.error(concat(quote(cell), " may be thousands or decimals"),
                     concat("use decimal points between commas or decimal commas between "
                            "semicolons, and ",
                            kThousands));
  decimalMark = cell[at];
}

} // namespace snncc::io
