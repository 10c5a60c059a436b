#include "runtime/support/Signals.h"

#include "runtime/support/Bytes.h"

#include <fcntl.h>
#include <pthread.h>

#include <atomic>

namespace snncc {
namespace {

bool handlesFailedReads = false;

void onFailedRead(int /*signal*/, siginfo_t *fault, void * /*context*/) {
  exitAtOnce(
      {fileMappedAt(fault->si_addr),
       ": error: the file was cut short, or its disk is full or failed, while it was in use\n"
       "  note: free some space there; to replace a file that is in use, write a new one "
       "and rename it\n"});
}

} // namespace

void turnSignalsIntoErrors() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  struct sigaction action{};
  action.sa_sigaction = onFailedRead;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(SIGBUS, &action, nullptr);
  handlesFailedReads = true;
}

void reserveStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", O_RDONLY);
}

BlockedSignals::BlockedSignals() {
  sigset_t blocked;
  sigfillset(&blocked);
  if (handlesFailedReads)
    sigdelset(&blocked, SIGBUS);
  ::pthread_sigmask(SIG_BLOCK, &blocked, &before);
}

BlockedSignals::~BlockedSignals() { ::pthread_sigmask(SIG_SETMASK, &before, nullptr); }

void exitAtOnce(std::initializer_list<std::string_view> message) {
  // Several threads may meet the same fault, and the first one speaks for all.
  static std::atomic_flag isExiting;
  while (isExiting.test_and_set())
    ::pause();
  for (const std::string_view part : message) {
    [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, part.data(), part.size());
  }
  ::_exit(2);
}

} // namespace snncc
