// Holds a stream's output lines back, so that an error can still withdraw those of bad input rows.
#pragma once

#include "runtime/runner/console/Pipes.h"

#include <cstdint>
#include <deque>

namespace snncc::runner {

/// Its user releases all lines before it waits for input, so holding them delays none.
class HeldLines {
public:
  explicit HeldLines(Pipes &pipes) : pipes(pipes) {}

  /// Until this is called, each line is written at once.
  void startHolding() { isHolding = true; }

  void add(std::string line) {
    constexpr size_t kMostBytes = 1 << 20;
    if (isClosed)
      return;
    bytes += line.size();
    held.push_back({takenRows, std::move(line)});
    if (!isHolding || bytes > kMostBytes)
      release();
  }

  /// The lines since the last call belong to the first of those rows.
  void finishRows(size_t count) { takenRows += static_cast<int64_t>(count); }
  int64_t rows() const { return takenRows; }

  void release() { releaseBefore(INT64_MAX); }
  void releaseAllBut(int64_t lastRows) { releaseBefore(takenRows - lastRows); }

  /// After an error: drops the lines of the last rows and of the unfinished one, and all to come.
  void closeWithout(int64_t lastRows) {
    isClosed = true;
    releaseAllBut(lastRows);
    held.clear();
  }

private:
  struct Line {
    int64_t row;
    std::string text;
  };

  void releaseBefore(int64_t row) {
    while (!held.empty() && held.front().row < row) {
      const std::string text = std::move(held.front().text);
      held.pop_front();
      bytes -= text.size();
      pipes.write(text);
    }
  }

  Pipes &pipes;
  std::deque<Line> held;
  size_t bytes = 0;
  int64_t takenRows = 0;
  bool isHolding = false;
  bool isClosed = false;
};

} // namespace snncc::runner
