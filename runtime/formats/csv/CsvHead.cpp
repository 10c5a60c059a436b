#include "runtime/formats/csv/CsvHead.h"

#include "runtime/support/Text.h"

#include <algorithm>

namespace snncc::formats {
namespace {

/// numpy.savetxt writes its header as a comment.
Cells namesOf(std::string_view line, char delimiter) {
  return splitCells(line.substr(trim(line).starts_with('#') ? line.find('#') + 1 : 0), delimiter);
}

bool namesIndex(std::string_view name) {
  return isOneOf(name, {"", "index", "step", "Unnamed: 0"}) || EventFields::isTimeInAnyUnit(name);
}

/// pandas heads columns that have no names with 0, 1, 2 and so on. People count from 1.
bool areColumnNumbers(std::span<const std::string_view> cells) {
  int64_t column = cells.front() == "1" ? 1 : 0;
  return std::ranges::all_of(cells, [&](auto cell) { return cell == fmt::to_string(column++); });
}

bool isIndexAndNumbers(const Cells &names) {
  return names.size() > 1 && namesIndex(names[0]) && areColumnNumbers(std::span(names).subspan(1));
}

class HeadReader {
public:
  HeadReader(Lines &text, const Port &port)
      : text(text), kind(port.kind), channels(elementCount(port.shape)) {}

  CsvHead read(std::string_view earlierHeader) {
    while (const std::optional<std::string_view> line = text.next()) {
      if (line->find('\0') != std::string_view::npos)
        throw Error(text.path(), "expected CSV, but this is not text in UTF-8", kNameEncoding);
      if (isBlank(*line, channels)) {
        head.emptyRow = mayLackValues(*line, channels) ? text.number() : head.emptyRow;
        continue;
      }
      // A comment, or words between spaces, may merely speak of t and x. The first row decides.
      head.delimiter = delimiterOfEvents(*line);
      if (head.delimiter && head.delimiter != ' ' && !isComment(*line))
        return withHeader(*line);
      head.delimiter = guessDelimiter(*line);
      const Cells row = splitCells(*line, head.delimiter);
      if (isComment(*line) || !isRow(row) || (isIndexAndNumbers(row) && row.size() >= channels)) {
        keep(*line);
      } else if (const auto header = findHeader(row, earlierHeader); !isNumbering(row, header)) {
        head.firstRow = line;
        return withHeader(header);
      }
    }
    // A stream may end after its header, but other text is not to pass for one.
    const auto isHeader = [&](char by) {
      const Cells names = namesOf(words.text, by);
      return namesEachChannel(names) &&
             (isIndexAndNumbers(names) || std::ranges::none_of(names, looksLikeValue));
    };
    if (doubt)
      throw Error(*doubt);
    if (!ofEvents.number && words.number && std::ranges::none_of(kDelimiters, isHeader))
      throw Error(text.path(), "the input has no steps: no row holds numbers", kGiveRows);
    return withHeader(ofEvents.text);
  }

private:
  struct Line {
    std::string text;
    int64_t number = 0;
  };

  /// A first column that is an index or a time is never a channel. A later one may be spare.
  std::vector<size_t> columnsToSkip(const Cells &names) const {
    std::vector<size_t> skipped;
    for (size_t column = 0; column < names.size() && names.size() > 1; ++column)
      if (namesIndex(names[column]) && (column == 0 || names.size() - skipped.size() > channels))
        skipped.push_back(column);
    return skipped;
  }

  bool namesEachChannel(const Cells &names) const {
    return names.size() - columnsToSkip(names).size() == channels;
  }

  /// Returns the line's delimiter if the line names the fields of events, and otherwise zero.
  char delimiterOfEvents(std::string_view line) const {
    for (const char delimiter : kDelimiters) {
      const Cells names = namesOf(line, delimiter);
      const auto has = [&](auto name) { return isOneOf(name, names); };
      // An accelerometer's time and x, y, z are steps. With fewer axes, "t" may be an event's.
      const bool areAxes = channels <= 3 && namesEachChannel(names) && (channels < 2 || has("y")) &&
                           (channels < 3 || has("z")) &&
                           (!has("t") || channels >= (kind == ValueKind::Real ? 2 : 3));
      if (has("x") && std::ranges::any_of(names, EventFields::isTimeInAnyUnit))
        return areAxes ? 0 : delimiter;
    }
    return 0;
  }

  void keep(std::string_view line) {
    (isComment(line) ? comment : words) = {std::string(line), text.number()};
    if (!isComment(line))
      std::tie(comment, ofEvents, head.emptyRow) = std::tuple(Line(), Line(), 0);
    if (const char by = delimiterOfEvents(line);
        by && (!ofEvents.number || namesOf(line, by).size() <= namesOf(ofEvents.text, by).size()))
      ofEvents = {std::string(line), text.number()};
    // A stream that never gets to a row must not be waited on for ever.
    if (!isComment(line) && ++titles > 1000)
      throw Error(text.path(), "none of the first 1000 rows holds numbers", kGiveRows);
  }

  /// The header is the line above the rows, or else a comment there, if it is as wide as they are.
  std::string_view findHeader(const Cells &row, std::string_view earlierHeader) const {
    const Cells above = splitCells(words.text, head.delimiter);
    const size_t values = std::ranges::count_if(above, looksLikeValue);
    if (values > (above.size() == row.size() ? 0 : std::max<size_t>(above.size() / 2, 1)) &&
        (above.size() == row.size() || looksLikeValue(above[0])) && !isIndexAndNumbers(above))
      throw text.error(fmt::format("{} may be a damaged row", quote(words.text)),
                       "if the line is a title or a header, start it with '# '", words.number);
    if (const char by = delimiterOfEvents(ofEvents.text)) {
      if (namesOf(ofEvents.text, by).size() != row.size() || (by == ' ' && head.delimiter != ' '))
        throw text.error("this names t and x, but not the columns of the rows below it",
                         "put a header that names each column above the rows", ofEvents.number);
      return ofEvents.text;
    }
    for (const std::string_view line : {{words.text}, {comment.text}, earlierHeader})
      // A row that lacks its last value must not pass for one without an index.
      if (const Cells names = namesOf(line, head.delimiter);
          names.size() == row.size() || (names.size() > channels && namesEachChannel(names)))
        return line;
    return {};
  }

  /// A first row of 0, 1, 2 is a header. So few numbers may as well be a step, but no program
  /// writes one row of reals without decimals and the next with them.
  bool isNumbering(const Cells &row, std::string_view header) {
    const auto hasDecimals = [](auto cell) { return cell.find_first_of(".,") < cell.size(); };
    if (doubt && (kind == ValueKind::Counts || std::ranges::none_of(row, hasDecimals)))
      throw Error(*doubt);
    if (std::exchange(hasSeenNumbers, true) || !header.empty() || channels < 3 ||
        row.size() != channels || !areColumnNumbers(row))
      return false;
    if (channels < 6 && kind != ValueKind::Spikes)
      doubt = text.error(fmt::format("'{}' may be a header or the first step", fmt::join(row, ",")),
                         "if it is a header, remove it or start it with '# '; if it is a step, "
                         "put a header with names above it");
    return true;
  }

  CsvHead withHeader(std::string_view header) {
    const char by = delimiterOfEvents(header);
    const Cells names = namesOf(header, by ? by : head.delimiter);
    if (by)
      head.fields.emplace(text.path(), names);
    else
      head.skipped = columnsToSkip(names);
    if (!head.skipped.empty() && names.size() == channels)
      throw text.error(
          fmt::format("the row has {} and {}, but a step of the model has {}",
                      names[0].empty() ? "an unnamed index" : "the column " + quote(names[0]),
                      counted(channels - 1, "value"), channels),
          "if that column is a channel, give it another name in the header");
    head.columns = by ? names.size() : channels + head.skipped.size();
    head.header = by || !head.skipped.empty() ? header : "";
    return head;
  }

  Lines &text;
  ValueKind kind;
  size_t channels;
  CsvHead head;
  /// The last line of words, the last comment below it, and the shortest line that names t and x.
  Line words, comment, ofEvents;
  int titles = 0;
  bool hasSeenNumbers = false;
  std::optional<Error> doubt;
};

} // namespace

CsvHead readCsvHead(Lines &text, const Port &port, std::string_view earlierHeader) {
  return HeadReader(text, port).read(earlierHeader);
}

} // namespace snncc::formats
