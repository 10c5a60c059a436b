// Reads CSV row by row. A header that names a time and x makes the rows events, and not steps.
#pragma once

#include "runtime/formats/csv/CsvHead.h"

namespace snncc::formats {

/// The reader never looks at a line beyond the row that it returns, so it suits a pipe.
class CsvReader {
public:
  CsvReader(Lines lines, const Port &port, std::string_view earlierHeader = {});

  std::optional<Event> nextEvent(TimeUnit unit = TimeUnit::Microsecond);
  /// Stores a step as the model takes it, unless `out` is null. Returns false at the end.
  bool nextStep(uint8_t *out);

  Lines text;
  CsvHead head;
  /// Remarks for the user are added here as rows are read.
  std::vector<std::string> notes;

private:
  std::optional<std::string_view> nextRow();
  int64_t fieldOf(std::string_view name, std::string_view cell, TimeUnit unit);
  void checkDecimalMark(std::string_view cell);

  ValueKind kind;
  Cells cells;
  int64_t rows = 0;
  /// The mark is zero until a number has shown it.
  char decimalMark = 0;
  bool mayHaveReadHeader = false;
};

} // namespace snncc::formats
