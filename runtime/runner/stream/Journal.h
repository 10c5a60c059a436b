// Takes a stream back to its last good row after an error, even one that left a step half done.
#pragma once

#include "runtime/runner/stream/Samples.h"

#include <functional>

namespace snncc::runner {

/// Saving the state after every row of input would cost more than running the row. So a journal
/// keeps a few earlier states, and the rows since.
class Journal {
public:
  explicit Journal(Samples &running)
      : running(running), start(running.save()), current{.state = start} {}

  /// Records a row that has been taken. `pushAgain` must own a copy of it.
  void record(std::function<void()> pushAgain);

  /// Goes back to before the last `lastRows` rows, or to the start. Returns how many rows remain.
  int64_t rewind(int64_t lastRows);

private:
  struct Stretch {
    std::vector<uint8_t> state;
    int64_t steps = 0;
    int64_t rowsBefore = 0;
    std::vector<std::function<void()>> rows;

    int64_t rowsAfter() const { return rowsBefore + std::ssize(rows); }
  };

  Samples &running;
  std::vector<uint8_t> start;
  Stretch current;
  Stretch previous;
};

} // namespace snncc::runner
