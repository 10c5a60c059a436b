// Keeps signals from ending a program without a message, and from reaching the wrong thread.
#pragma once

#include <csignal>
#include <initializer_list>
#include <string_view>

namespace snncc {

/// Call this in `main`. A write to a closed pipe or beyond a size limit then fails like any other,
/// and a mapped file that shrinks, or whose disk fails, ends in an error that names it.
void turnSignalsIntoErrors();

/// Call this in `main`. It fills closed standard streams, since a file that took the number of
/// standard output would receive what is printed. Writing to the read-only stand-in still fails.
void reserveStandardStreams();

/// While it lives, signals to this thread wait, and a thread that it starts blocks them for good.
/// After `turnSignalsIntoErrors` SIGBUS stays open, since a blocked fault ends the process unheard.
class BlockedSignals {
public:
  BlockedSignals();
  BlockedSignals(const BlockedSignals &) = delete;
  ~BlockedSignals();

private:
  sigset_t before{};
};

/// Prints the parts of an error and exits with 2, the code for bad input. It allocates nothing and
/// runs no destructor, so a signal's handler may call it.
[[noreturn]] void exitAtOnce(std::initializer_list<std::string_view> message);

} // namespace snncc
