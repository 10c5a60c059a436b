#include "runtime/io/Signals.h"

#include "runtime/io/FileDescriptor.h"

#include <fcntl.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <charconv>
#include <climits>
#include <cstdint>
#include <span>

namespace snncc::io {
namespace {

bool handlesFailedReads = false;

/// A line of /proc/self/maps is "FIRST-END PERMISSIONS OFFSET DEVICE INODE PATH".
std::string_view pathIfItMaps(std::string_view line, uintptr_t address) {
  const size_t path = line.find('/');
  if (path == std::string_view::npos)
    return {};
  uintptr_t first = 0;
  uintptr_t end = 0;
  const char *dash = std::from_chars(line.begin(), line.end(), first, 16).ptr;
  std::from_chars(dash + 1, line.end(), end, 16);
  return first <= address && address < end ? line.substr(path) : "";
}

std::string_view fileMappedAt(uintptr_t address, std::span<char> line) {
  const FileDescriptor maps(::open("/proc/self/maps", O_RDONLY | O_CLOEXEC));
  for (size_t length = 0; length < line.size() && ::read(maps.get(), &line[length], 1) == 1;) {
    if (line[length++] != '\n')
      continue;
    if (const auto path = pathIfItMaps({line.data(), length - 1}, address); !path.empty())
      return path;
    length = 0;
  }
  return "an input file";
}

void onFailedRead(int /*signal*/, siginfo_t *fault, void * /*context*/) {
  std::array<char, 2 * PATH_MAX> line;
  exitAtOnce(
      {fileMappedAt(reinterpret_cast<uintptr_t>(fault->si_addr), line),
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

} // namespace snncc::io
