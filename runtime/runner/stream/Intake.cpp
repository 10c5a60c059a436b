#include "runtime/runner/stream/Intake.h"

namespace snncc::runner {

bool Intake::startsWith(std::string_view text) {
  std::array<char, 64 << 10> piece;
  while (!hasEnded && waiting.size() < text.size() && text.starts_with(waiting))
    waiting.append(piece.data(), receive(piece));
  return waiting.starts_with(text);
}

size_t Intake::read(std::span<char> out) {
  if (waiting.empty())
    return receive(out);
  const size_t count = waiting.copy(out.data(), out.size());
  waiting.erase(0, count);
  return count;
}

size_t Intake::receive(std::span<char> out) {
  if (hasEnded)
    return 0;
  // Time passes only while the pipe is empty. Events that wait in it are not late.
  for (std::chrono::nanoseconds patience{}; pipes.isIdle(patience);) {
    if (feed.isLive())
      patience = feed.passTime();
    lines.release();
    if (!feed.isLive())
      break;
  }
  const size_t count = pipes.read(out);
  hasEnded = count == 0;
  return count;
}

} // namespace snncc::runner
