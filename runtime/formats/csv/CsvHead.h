// Tells the titles and the header at the top of a CSV file from its first row.
#pragma once

#include "runtime/formats/csv/CsvCells.h"
#include "runtime/formats/events/Events.h"
#include "runtime/support/Lines.h"

namespace snncc::formats {

struct CsvHead {
  char delimiter = ',';
  /// The header is kept only if the rows would mean something else without it.
  std::string header;
  /// The fields are set if the rows are events.
  std::optional<EventFields> fields;
  size_t columns = 0;
  /// These columns of a step, such as an index or a time, are no channels.
  std::vector<size_t> skipped;
  std::optional<std::string_view> firstRow;
  /// The number of a line of empty cells just above the first row, or zero.
  int64_t emptyRow = 0;
};

/// Reads no line beyond the first row, and throws rather than pass over what may be a damaged one.
/// For text that carries on from other text, `earlierHeader` stands in if there is no header.
CsvHead readCsvHead(Lines &text, const Port &port, std::string_view earlierHeader);

} // namespace snncc::formats
