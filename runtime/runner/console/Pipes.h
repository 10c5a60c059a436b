// Input and output that wait on other programs, and give way when the program is to end.
#pragma once

#include "runtime/support/FileDescriptor.h"

#include <poll.h>

#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace snncc::runner {

/// This is thrown when SIGINT, SIGTERM or SIGHUP comes, or the output is closed. It is no failure.
struct Stop {};

/// Runs some work, which a `Stop` merely ends.
void ignoreStop(auto work) {
  try {
    work();
  } catch (const Stop &) { // NOLINT(bugprone-empty-catch): it ends the work, and no more.
  }
}

/// Takes over those signals, so it must be made before any thread.
class Pipes {
public:
  Pipes();

  /// Makes a file the input, in place of standard input.
  void open(const std::string &path);
  const std::string &inputName() const { return name; }
  /// Returns a path to the input, if that is a regular file of which nothing has been read.
  std::optional<std::string> regularFile() const;

  /// Whether `read` would wait, and go on waiting for that long.
  bool isIdle(std::chrono::nanoseconds duration = {}) const;

  /// Waits for input, and gives how many bytes it stored, which is zero at the end. After a signal
  /// it still gives what had arrived, and then throws `Stop`.
  size_t read(std::span<char> out);

  /// Whether the last byte that was read is within a line.
  bool isWithinLine() const { return lastByte != '\n' && lastByte != '\r'; }

  /// Writes to standard output at once. Throws `Stop` if that is closed, or if it takes nothing for
  /// a while after a signal.
  void write(std::string_view text);

  /// Throws `Stop` if a signal has come since the last time that it looked.
  void heedSignals();

private:
  int input() const;
  std::array<pollfd, 3> whatEndsAWait() const;
  bool takeSignal();
  bool awaitOutput();

  FileDescriptor signals;
  FileDescriptor file;
  std::string name = "standard input";
  char lastByte = '\n';
  bool isSignalled = false;
  bool isOutputLost = false;
};

} // namespace snncc::runner
