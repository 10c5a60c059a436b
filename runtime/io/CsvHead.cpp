#include "runtime/io/CsvHead.h"

#include "runtime/io/CsvCells.h"
#include "runtime/io/Numbers.h"
#include "runtime/io/Text.h"

#include <algorithm>
#include <array>

namespace snncc::io {
namespace {

/// A stream that never gets to a row must not be waited on for ever.
constexpr size_t kMostLines = 1000;
constexpr std::string_view kIfTitle = "if the line is a title or a header, start it with '# '";

struct Line {
  std::string text;
  std::string position;
};

/// numpy.savetxt writes its header as a comment.
Cells namesOf(std::string_view line, char delimiter) {
  Cells names;
  splitCells(isComment(line) || line.starts_with('#') ? trim(line).substr(1) : line, delimiter,
             names);
  return names;
}

/// As in "time_ms" and "Time (s)".
bool namesTimeWithUnit(std::string_view name) {
  const size_t end = name.find_first_of("_ ([/");
  if (end == std::string_view::npos || !EventFields::isTime(name.substr(0, end)))
    return false;
  std::string_view unit = name.substr(std::min(name.find_first_not_of("_ ([/", end), name.size()));
  unit = unit.substr(0, unit.find_first_of(")]"));
  return std::ranges::any_of(std::array{"s", "sec", "seconds", "ms", "us", "\u00B5s", "ns"},
                             [&](const char *known) { return equalsInAnyCase(unit, known); });
}

bool namesTime(std::string_view name) {
  return EventFields::isTime(name) || namesTimeWithUnit(name);
}

bool namesIndex(std::string_view name) {
  return name.empty() || equalsInAnyCase(name, "index") || equalsInAnyCase(name, "step") ||
         namesTime(name);
}

/// Whether no title could have these cells. The first may be a date that indexes the row.
bool isPlainlyRow(std::span<const std::string_view> cells) {
  const auto first = std::ranges::find_if_not(cells, &std::string_view::empty);
  return first != cells.end() && looksLikeValue(*first) &&
         (leadOfNumbers(cells) > 0 || leadOfNumbers({first + 1, cells.end()}) > 0);
}

class HeadReader {
public:
  HeadReader(Lines &text, const Port &port)
      : text(text), kind(port.kind), channels(elementCount(port.shape)) {}

  CsvHead read(std::string_view earlierHeader) {
    while (const std::optional<std::string_view> line = text.next()) {
      if (line->find('\0') != std::string_view::npos)
        throw Error(text.path(), "expected CSV, but this is not text", "save it as CSV in UTF-8");
      if (isBlank(*line, channels)) {
        if (mayLackValues(*line, channels))
          head.emptyRow = text.position();
      } else if (delimiterOfEvents(*line) != 0) {
        if (offerEventHeader(*line))
          return head;
      } else if (!isComment(*line) && startsRows(*line, earlierHeader)) {
        head.firstRow = line;
        return head;
      } else {
        keep(*line);
      }
    }
    if (unsureHeader)
      throw refuseUnsureHeader();
    if (eventHeaders.empty())
      checkIsOnlyHeader();
    else
      takeEventHeader(eventHeaders.back().text);
    return head;
  }

private:
  /// An accelerometer's header names a time and x as well, but its rows are steps. This gives the
  /// column of its time.
  std::optional<int64_t> findTimeAmongAxes(std::span<const std::string_view> names) const {
    const auto time = std::ranges::find_if(names, namesTime);
    const int64_t named = std::ssize(names) - (!names.empty() && names.front().empty() ? 1 : 0);
    if (time == names.end() || channels > 3 || named != channels + 1)
      return std::nullopt;
    for (int64_t axis = 0; axis < channels; ++axis)
      if (std::ranges::none_of(names, [&](auto name) {
            return equalsInAnyCase(name, std::string_view("xyz").substr(axis, 1));
          }))
        return std::nullopt;
    // These are an event's own names, and events can feed such a model.
    if (equalsInAnyCase(*time, "t") && channels < (kind == ValueKind::Real ? 2 : 3))
      return std::nullopt;
    return time - names.begin();
  }

  /// Zero unless the line names the fields of events.
  char delimiterOfEvents(std::string_view line) const {
    for (const char delimiter : kDelimiters)
      if (const Cells names = namesOf(line, delimiter); EventFields::areAmong(names))
        return findTimeAmongAxes(names) ? 0 : delimiter;
    return 0;
  }

  /// True if it is surely the header. A comment or a title may merely speak of t and x.
  bool offerEventHeader(std::string_view line) {
    const Cells names = namesOf(line, delimiterOfEvents(line));
    const auto isLetter = [](std::string_view name) { return name.size() <= 1; };
    if (line.find(' ') == std::string_view::npos ||
        (!isComment(line) && std::ranges::all_of(names, isLetter))) {
      takeEventHeader(line);
      return true;
    }
    if (eventHeaders.size() < kMostLines)
      eventHeaders.push_back({std::string(line), text.position()});
    return false;
  }

  void takeEventHeader(std::string_view line) {
    head.header = line;
    head.delimiter = delimiterOfEvents(line);
    const Cells names = namesOf(line, head.delimiter);
    head.fields.emplace(text.path(), names);
    head.eventColumns = std::ssize(names);
  }

  /// Takes the last header of events that is as wide as the line. False if all were titles.
  bool startsEvents(std::string_view line, bool isRow) {
    const auto fits = [&](const Line &header) {
      const char delimiter = delimiterOfEvents(header.text);
      return namesOf(header.text, delimiter).size() == namesOf(line, delimiter).size();
    };
    const auto found = std::find_if(eventHeaders.rbegin(), eventHeaders.rend(), fits);
    const Line &header = found == eventHeaders.rend() ? eventHeaders.back() : *found;
    if (fits(header) || delimiterOfEvents(header.text) != ' ') {
      takeEventHeader(header.text);
      return true;
    }
    if (isRow)
      throw errorAt(header, "this names t and x, but not the columns of the rows below it",
                    "put a header that names each column right above the rows");
    return false;
  }

  bool startsRows(std::string_view line, std::string_view earlierHeader) {
    Cells cells;
    head.delimiter = guessDelimiter(line);
    splitCells(line, head.delimiter, cells);
    const bool isRow = (cells.empty() || isPlainlyRow(cells)) &&
                       (!numberedHeader.empty() || !numbersColumns(line));
    if (!eventHeaders.empty() && startsEvents(line, isRow))
      return true;
    if (!isRow)
      return false;
    head.header = findHeader(cells.size());
    if (head.header.empty() && numberedHeader.empty() && std::ssize(cells) == channels &&
        channels >= 3 && areColumnNumbers(cells))
      return takeNumberedHeader(line);
    if (unsureHeader &&
        std::ranges::all_of(cells, [](auto cell) { return parseWhole(cell).has_value(); }))
      throw refuseUnsureHeader();
    if (head.header.empty()) {
      head.emptyRow.clear();
      if (namesOf(earlierHeader, head.delimiter).size() == cells.size())
        head.header = earlierHeader;
    }
    if (delimiterOfEvents(head.header) != 0)
      takeEventHeader(earlierHeader);
    else
      findIndexColumn(line);
    return true;
  }

  /// For a first row of 0, 1, 2 or 1, 2, 3 and so on. Few such numbers may as well be a step, but
  /// no program writes one row of reals without decimals and the next with them.
  bool takeNumberedHeader(std::string_view line) {
    constexpr int64_t kFewestSureColumns = 6;
    if (channels < kFewestSureColumns && kind != ValueKind::Spikes)
      unsureHeader = {std::string(line), text.position()};
    if (unsureHeader && kind == ValueKind::Counts)
      throw refuseUnsureHeader();
    numberedHeader = line;
    return false;
  }

  Error refuseUnsureHeader() const {
    return errorAt(*unsureHeader,
                   concat(quote(unsureHeader->text), " may be a header or the first step"),
                   "if it is a header, remove it or start it with '# '; if it is a step, put a "
                   "header with names above it");
  }

  void keep(std::string_view line) {
    if (!isComment(line)) {
      // A line of words stands between them and the rows.
      eventHeaders.clear();
      head.emptyRow.clear();
    }
    if (!above.empty() && isComment(above.back().text))
      above.pop_back();
    above.push_back({std::string(line), text.position()});
    if (above.size() > kMostLines)
      throw refuseWithoutRows(concat("none of the first ", kMostLines, " rows holds numbers"));
  }

  /// Whether the line is the 0, 1, 2 and so on of pandas, after its index or as a known header.
  bool numbersColumns(std::string_view line) const {
    if (line == numberedHeader)
      return true;
    return std::ranges::any_of(kDelimiters, [&](char delimiter) {
      const Cells names = namesOf(line, delimiter);
      const int64_t count = std::ssize(names);
      return count > 1 && names.front().empty() && (count == channels || count == channels + 1) &&
             areColumnNumbers(std::span(names).subspan(1));
    });
  }

  /// Splits the lines above as the first row is split. What a header follows is a title, but below
  /// the header, a line that looks like a row is a damaged one.
  std::string findHeader(size_t width) const {
    const Line *header = nullptr;
    const Line *damaged = nullptr;
    Cells cells;
    for (const Line &line : above) {
      if (isComment(line.text))
        continue;
      splitCells(line.text, head.delimiter, cells);
      const int64_t values = std::ranges::count_if(cells, looksLikeValue);
      const int64_t words = std::ssize(cells) - values - std::ranges::count(cells, "");
      const bool isRow = cells.size() == width
                             ? values >= words || (values > 0 && header)
                             : values > std::max<int64_t>(words, 1) && looksLikeValue(cells[0]);
      if (numbersColumns(line.text) || (!isRow && cells.size() == width)) {
        header = &line;
        damaged = nullptr;
      } else if (isRow && !damaged) {
        damaged = &line;
      }
    }
    if (damaged)
      throw refuseRow(*damaged, head.delimiter);
    if (above.empty())
      return {};
    // Only a comment may lie between a header and its rows.
    const Line &last = above.back();
    if (header && (header == &last || (header + 1 == &last && isComment(last.text))))
      return header->text;
    // A row that lacks its last value must not pass for one without an index.
    const Cells names = namesOf(last.text, head.delimiter);
    const bool hasIndex = std::ssize(names) == channels + 1 && namesIndex(names.front());
    return names.size() == width || hasIndex ? last.text : "";
  }

  void findIndexColumn(std::string_view row) {
    const Cells names = namesOf(head.header, head.delimiter);
    head.timeColumn = findTimeAmongAxes(names);
    if (head.timeColumn) {
      head.indexColumns = names.front().empty() ? 1 : 0;
      return;
    }
    if (const auto time = std::ranges::find_if(names, namesTimeWithUnit);
        time != names.end() &&
        std::ranges::any_of(names, [](auto name) { return equalsInAnyCase(name, "x"); }))
      throw text.error(concat("the header has ", quote(*time), " and x, so the rows may be events"),
                       "for events, call that column t, and give --binning its unit; for steps, "
                       "give x another name");
    if (names.empty() || !namesIndex(names.front()))
      return;
    if (std::ssize(names) == channels && std::ranges::count(names, "") == 1 && names[0].empty())
      throw text.error(concat("the row has an unnamed index and ", counted(channels - 1, "value"),
                              ", but a step of the model has ", channels),
                       "if the first column is a channel, name it in the header");
    if (std::ssize(names) == channels && channels > 1 && !names.front().empty())
      throw text.error(concat("the row has the column ", quote(names.front()), " and ",
                              counted(channels - 1, "value"), ", but a step of the model has ",
                              channels),
                       "if that column is a channel, give it another name in the header");
    if (std::ssize(names) != channels + 1)
      return;
    // The comma of "Time, in s" may be that of a sentence.
    if (head.delimiter == ',' && head.header.find(", ") != std::string::npos &&
        parseNumber(trim(row)))
      throw text.error(concat(quote(row), " may be an index and a value, or have a decimal comma"),
                       "use decimal points, or remove the space after the header's comma");
    head.indexColumns = 1;
  }

  /// A stream may end before its first row, but other text is not to pass for that.
  void checkIsOnlyHeader() {
    const auto isHeader = [&](const Line &line) {
      const auto fits = [&](char delimiter) {
        const Cells names = namesOf(line.text, delimiter);
        const int64_t count = std::ssize(names);
        return (count == channels || count == channels + 1) &&
               std::ranges::none_of(names, looksLikeValue);
      };
      return numbersColumns(line.text) ||
             (line.text.find_first_of("[{") != 0 && std::ranges::any_of(kDelimiters, fits));
    };
    if (above.empty())
      return;
    head.header = above.back().text;
    std::erase_if(above, [](const Line &line) { return isComment(line.text); });
    if (!above.empty() &&
        (!isHeader(above.back()) || (above.size() > 1 && isHeader(above[above.size() - 2]))))
      throw refuseWithoutRows("the input has no steps: no row holds numbers");
  }

  Error refuseWithoutRows(std::string_view cause) const {
    for (const Line &line : above) {
      const char delimiter = guessDelimiter(line.text);
      const Cells cells = namesOf(line.text, delimiter);
      if (!isComment(line.text) && !numbersColumns(line.text) &&
          2 * std::ranges::count_if(cells, looksLikeValue) > std::ssize(cells))
        return refuseRow(line, delimiter);
    }
    return {text.path(), cause, "give each step a row, or head events with t,x,y,p"};
  }

  Error refuseRow(const Line &line, char delimiter) const {
    Cells cells;
    splitCells(line.text, delimiter, cells);
    const auto bad = std::ranges::find_if(cells, [](auto cell) { return !parseNumber(cell); });
    if (bad == cells.end())
      return errorAt(line, "the row is not separated as the next one is", kIfTitle);
    return errorAt(
        line, concat("sample 0, step 0, channel ", bad - cells.begin(), describeNoNumber(*bad)),
        kIfTitle);
  }

  Error errorAt(const Line &line, std::string_view cause, std::string_view note) const {
    return {text.path(), concat(line.position, ": ", cause), note};
  }

  Lines &text;
  ValueKind kind;
  int64_t channels;
  CsvHead head;
  /// The lines so far that are not blank. Of the comments, at most the last line is kept.
  std::vector<Line> above;
  /// Lines that name t and x, of which the first row chooses one.
  std::vector<Line> eventHeaders;
  /// A first row that only numbers the columns; and the same, if the next row must bear that out.
  std::string numberedHeader;
  std::optional<Line> unsureHeader;
};

} // namespace

CsvHead CsvHead::read(Lines &text, const Port &port, std::string_view earlierHeader) {
  return HeadReader(text, port).read(earlierHeader);
}

} // namespace snncc::io
