// Tells the titles and the header at the top of a CSV file from its first row.
#pragma once

#include "runtime/io/Events.h"
#include "runtime/io/Lines.h"

namespace snncc::io {

struct CsvHead {
  /// Reads no line beyond the first row. Throws rather than pass over what may be a damaged row.
  /// For text that carries on from other text, `earlierHeader` stands in if there is no header.
  static CsvHead read(Lines &text, const Port &port, std::string_view earlierHeader);

  /// Empty if there is none.
  std::string header;
  char delimiter = ',';
  /// Nothing for steps.
  std::optional<EventFields> fields;
  /// The columns of a row of events. Of a step, those ahead of the channels.
  int64_t eventColumns = 0;
  int64_t indexColumns = 0;
  /// Of a step whose header is a time and x, y, z, in any order.
  std::optional<int64_t> timeColumn;

  /// The last line that was read, if it is a row.
  std::optional<std::string_view> firstRow;
  /// The position of a row of empty cells between the header and the first step.
  std::string emptyRow;
  std::vector<std::string> notes;
};

} // namespace snncc::io
