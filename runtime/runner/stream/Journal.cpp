#include "runtime/runner/stream/Journal.h"

#include <utility>

namespace snncc::runner {

void Journal::record(std::function<void()> pushAgain) {
  constexpr int64_t kMostSteps = 256;
  constexpr size_t kMostRows = 1 << 16;
  current.rows.push_back(std::move(pushAgain));
  // A long silence is taken only if it has really passed, so it cannot be run again. One before the
  // first row may be long though it has few steps.
  if (current.rowsBefore == 0 || current.rows.size() >= kMostRows ||
      running.steps() - current.steps >= kMostSteps)
    previous = std::exchange(
        current,
        {.state = running.save(), .steps = running.steps(), .rowsBefore = current.rowsAfter()});
}

int64_t Journal::rewind(int64_t lastRows) {
  const int64_t kept = current.rowsAfter() - lastRows;
  if (kept <= 0 || kept < previous.rowsBefore) {
    running.restore("the stream", start);
    return 0;
  }
  const Stretch &stretch = kept >= current.rowsBefore ? current : previous;
  running.restore("the stream", stretch.state);
  for (const auto &pushAgain : std::span(stretch.rows).first(kept - stretch.rowsBefore))
    pushAgain();
  return kept;
}

} // namespace snncc::runner
