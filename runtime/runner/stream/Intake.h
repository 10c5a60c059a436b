// Takes a stream's bytes from its pipe, and uses the time in which none come.
#pragma once

#include "runtime/runner/stream/Feed.h"
#include "runtime/support/Lines.h"

namespace snncc::runner {

class Intake {
public:
  Intake(Pipes &pipes, HeldLines &lines, Feed &feed) : pipes(pipes), lines(lines), feed(feed) {}

  /// Waits for no byte after the first that differs, and takes none away.
  bool startsWith(std::string_view text);
  void putBack(std::string_view bytes) { waiting.insert(0, bytes); }

  /// It is a `Lines::Supply`, which throws `Stop` as `Pipes::read` does.
  size_t read(std::span<char> out);

private:
  size_t receive(std::span<char> out);

  Pipes &pipes;
  HeldLines &lines;
  Feed &feed;
  std::string waiting;
  /// Asking again would make a terminal wait for a second Ctrl-D.
  bool hasEnded = false;
};

} // namespace snncc::runner
