// Takes a stream back to its last good row after an error, even one that left a step half done.
#pragma once

#include "runtime/runner/Windows.h"

#include <functional>

namespace snncc::runner {

/// Saving the state after every row would cost more than the row. So it keeps a few earlier states,
/// and the rows since.
class Journal {
public:
  explicit Journal(Windows &windows)
      : windows(windows), start(windows.save()), current{.state = start} {}

  /// For a row that has been taken. `pushAgain` owns a copy of it.
  void record(std::function<void()> pushAgain);

  /// To before the last few rows that were taken, or else to the start. Gives how many rows remain.
  int64_t rewind(int64_t lastRows);

private:
  struct Stretch {
    std::vector<uint8_t> state;
    int64_t steps = 0;
    int64_t rowsBefore = 0;
    std::vector<std::function<void()>> rows;

    int64_t rowsAfter() const { return rowsBefore + std::ssize(rows); }
  };

  Windows &windows;
  std::vector<uint8_t> start;
  Stretch current;
  Stretch previous;
};

} // namespace snncc::runner
