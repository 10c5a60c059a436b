#include "runtime/runner/stream/Journal.h"

#include <utility>

namespace snncc::runner {

void Journal::record(int64_t rows, Replay replay) {
  current.entries.push_back({rows, std::move(replay)});
  recordedRows += rows;
}

void Journal::settle() {
  constexpr int64_t kMostSteps = 256;
  constexpr size_t kMostEntries = 1 << 16;
  constexpr int64_t kMostRows = 1 << 18;
  // A long silence is taken only if it has really passed, so it cannot be run again. One before the
  // first row may be long though it has few steps.
  if (current.rowsBefore == 0 || recordedRows - current.rowsBefore >= kMostRows ||
      current.entries.size() >= kMostEntries || running.steps() - current.steps >= kMostSteps)
    previous = std::exchange(
        current, {.state = running.save(), .steps = running.steps(), .rowsBefore = recordedRows});
}

int64_t Journal::rewind(int64_t lastRows) {
  const int64_t kept = recordedRows - lastRows;
  if (kept <= 0 || kept < previous.rowsBefore) {
    running.restore("the stream", start);
    return 0;
  }
  const Stretch &stretch = kept >= current.rowsBefore ? current : previous;
  running.restore("the stream", stretch.state);
  int64_t left = kept - stretch.rowsBefore;
  for (const auto &[rows, replay] : stretch.entries) {
    replay(std::min(rows, left));
    if (rows > left)
      break;
    left -= rows;
  }
  return kept;
}

} // namespace snncc::runner
