// Reads a CSV file of events or of steps, row by row, as people and their tools write them.
#pragma once

#include "runtime/io/CsvCells.h"
#include "runtime/io/CsvHead.h"

namespace snncc::io {

/// A header that names the columns `t` and `x` makes the rows events, unless those are a time and
/// the model's inputs. Otherwise each row is a step.
/// It never looks at a line beyond the row that it returns, so it suits a pipe.
class CsvReader {
public:
  /// Reads no further than the first row. For text that carries on from other
  /// text, `earlierHeader` stands in if there is no header.
  CsvReader(Lines lines, const Port &port, std::string_view earlierHeader = {});

  const Lines &lines() const { return text; }
  /// Empty if there is none.
  const std::string &header() const { return head.header; }
  /// Whether the rows mean something else without it.
  bool needsHeader() const { return head.fields || head.indexColumns > 0 || head.timeColumn; }
  /// Nothing for steps.
  const std::optional<EventFields> &eventFields() const { return head.fields; }
  /// They grow as rows are read.
  const std::vector<std::string> &notes() const { return head.notes; }

  std::optional<Event> nextEvent(TimeUnit unit = TimeUnit::Microsecond);

  /// Stores a step as the model takes it. Both are false at the end.
  bool nextStep(uint8_t *out);
  bool skipStep();

private:
  void noteEmptyRow(std::string_view position);
  void noteColumnNumbers();
  std::optional<std::string_view> nextLine();
  bool nextRow();
  int64_t wholeNumberOf(std::string_view name, std::string_view cell) const;
  int64_t timeOf(std::string_view cell, TimeUnit unit);
  double valueOf(int64_t channel);
  void checkDecimalMark(std::string_view cell);

  Lines text;
  ValueKind kind;
  int64_t channels;
  CsvHead head;

  /// Zero until a number has shown it.
  char decimalMark = 0;
  bool hasNotedEmptyRow = false;
  /// Whether the first row was "0" or "0,1", and the second is yet to come.
  bool mayHaveReadHeader = false;

  Cells cells;
  int64_t step = 0;
};

} // namespace snncc::io
