// Reads a CSV file of events or of steps, row by row, as people and their tools write them.
#pragma once

#include "runtime/io/CsvCells.h"
#include "runtime/io/Events.h"
#include "runtime/io/Lines.h"

namespace snncc::io {

/// A header that names the columns `t` and `x` makes the rows events. Otherwise each is a step.
/// It never looks at a line beyond the row that it returns, so it suits a pipe.
class CsvReader {
public:
  /// Reads as far as the header of events, or the first step. For text that carries on from other
  /// text, `earlierHeader` stands in if there is no header.
  CsvReader(Lines lines, const Port &port, std::string_view earlierHeader = {});

  const Lines &lines() const { return text; }
  /// Empty if there is none.
  const std::string &header() const { return headerLine; }
  /// Whether the rows mean something else without it.
  bool needsHeader() const { return fields || indexColumns > 0; }
  /// Nothing for steps.
  const std::optional<EventFields> &eventFields() const { return fields; }
  const std::vector<std::string> &notes() const { return remarks; }

  std::optional<Event> nextEvent();

  /// Stores a step as the model takes it. Both are false at the end.
  bool nextStep(uint8_t *out);
  bool skipStep();

private:
  void findFirstRow(std::string_view earlierHeader);
  bool takeEventHeader(std::string_view line);
  bool isFirstRow();
  void findIndexColumn();
  std::optional<std::string_view> nextLine();
  bool nextRow();
  double valueOf(int64_t channel);
  void checkDecimalMark(std::string_view cell);

  Lines text;
  ValueKind kind;
  int64_t channels;
  std::string headerLine;
  std::optional<EventFields> fields;
  std::vector<std::string> remarks;

  char delimiter = ',';
  /// Zero until a number has shown it.
  char decimalMark = 0;
  /// The columns of a row of events. Of a step, those ahead of the channels.
  int64_t eventColumns = 0;
  int64_t indexColumns = 0;

  Cells cells;
  /// Whether `cells` is a row that has not been returned.
  bool isRowPending = false;
  int64_t step = 0;
};

} // namespace snncc::io
