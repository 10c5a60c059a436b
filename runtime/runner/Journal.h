// Takes a stream back to its last good row after an error, even one that left a step half done.
#pragma once

#include "runtime/runner/Windows.h"

#include <functional>
#include <utility>

namespace snncc::runner {

/// Saving the state after every row would cost more than the row. So it keeps an earlier state,
/// and the rows since.
class Journal {
public:
  explicit Journal(Windows &windows) : windows(windows), checkpoint(windows.save()) {}

  bool hasRows() const { return hasTakenRows; }

  /// For a row that has been taken. `pushAgain` owns a copy of it.
  void record(std::function<void()> pushAgain) {
    constexpr int64_t kMostSteps = 256;
    constexpr size_t kMostRows = 1 << 16;
    rows.push_back(std::move(pushAgain));
    // A silence is taken only if it has really passed, so one at the start cannot be run again.
    if (std::exchange(hasTakenRows, true) && rows.size() < kMostRows &&
        windows.steps() - checkpointSteps < kMostSteps)
      return;
    checkpoint = windows.save();
    checkpointSteps = windows.steps();
    rows.clear();
  }

  void rewind() {
    windows.mute();
    windows.restore("the stream", checkpoint);
    for (const std::function<void()> &pushAgain : rows)
      pushAgain();
  }

private:
  Windows &windows;
  std::vector<uint8_t> checkpoint;
  int64_t checkpointSteps = 0;
  std::vector<std::function<void()>> rows;
  bool hasTakenRows = false;
};

} // namespace snncc::runner
