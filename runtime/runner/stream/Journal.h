// Takes a stream back to its last good row after an error, even one that left a step half done.
#pragma once

#include "runtime/runner/stream/Samples.h"

#include <functional>

namespace snncc::runner {

/// Saving the state after every row of input would cost more than running the row. So a journal
/// keeps a few earlier states, and the rows since.
class Journal {
public:
  /// Takes the first so many of some rows once more. It must own a copy of them.
  using Replay = std::function<void(int64_t rows)>;

  explicit Journal(Samples &running)
      : running(running), start(running.save()), current{.state = start} {}

  /// Records rows that have been taken. Time that passes without input is recorded as no rows.
  void record(int64_t rows, Replay replay);
  /// Call this when the stream has taken just what is recorded. It forgets rows that are old.
  void settle();

  /// Goes back to before the last `lastRows` rows, or to the start. Returns how many rows remain.
  int64_t rewind(int64_t lastRows);

private:
  struct Entry {
    int64_t rows;
    Replay replay;
  };

  struct Stretch {
    formats::StreamState state;
    int64_t steps = 0;
    int64_t rowsBefore = 0;
    std::vector<Entry> entries;
  };

  Samples &running;
  formats::StreamState start;
  Stretch current;
  Stretch previous;
  int64_t recordedRows = 0;
};

} // namespace snncc::runner
