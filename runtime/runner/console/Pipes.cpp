#include "runtime/runner/console/Pipes.h"

#include "runtime/support/Error.h"
#include "runtime/support/Paths.h"
#include "runtime/support/Text.h"

#include <fcntl.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>

namespace snncc::runner {
namespace {

Error failure(std::string_view file, std::string_view action) {
  return {file, fmt::format("cannot {}: {}", action, std::strerror(errno))};
}

bool isTransient(int code) { return code == EINTR || code == EAGAIN; }

} // namespace

Pipes::Pipes() {
  // A handler could run between checking its flag and waiting, but a signalfd can be waited on.
  sigset_t ending;
  sigemptyset(&ending);
  sigaddset(&ending, SIGINT);
  sigaddset(&ending, SIGTERM);
  // A blocked signal arrives even if it is ignored, as SIGHUP is under nohup.
  struct sigaction onHangUp{};
  if (::sigaction(SIGHUP, nullptr, &onHangUp) == 0 && onHangUp.sa_handler != SIG_IGN)
    sigaddset(&ending, SIGHUP);
  signals = FileDescriptor(::signalfd(-1, &ending, SFD_NONBLOCK | SFD_CLOEXEC));
  if (!signals || ::sigprocmask(SIG_BLOCK, &ending, nullptr) != 0)
    throw failure(name, "watch for signals");
}

void Pipes::open(const std::string &path) {
  // Otherwise, opening a named pipe would wait for its writer.
  file = FileDescriptor(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file)
    throw errno == ENOENT ? Error(path, "no such file") : failure(path, "read");
  name = path;
}

std::optional<std::string> Pipes::regularFile() const {
  const std::string path = file ? name : "/dev/stdin";
  const bool isWhole = isRegularFile(path) && (file || ::lseek(STDIN_FILENO, 0, SEEK_CUR) == 0);
  return isWhole ? std::optional(path) : std::nullopt;
}

int Pipes::input() const { return file ? file.get() : STDIN_FILENO; }

/// Without any events to ask for, the output reports only that it has lost its reader.
std::array<pollfd, 3> Pipes::whatEndsAWait() const {
  return {{{input(), POLLIN, 0}, {signals.get(), POLLIN, 0}, {STDOUT_FILENO, 0, 0}}};
}

bool Pipes::isIdle(std::chrono::nanoseconds duration) const {
  constexpr int64_t kSecond = 1'000'000'000;
  std::array<pollfd, 3> watched = whatEndsAWait();
  const timespec timeout{duration.count() / kSecond, duration.count() % kSecond};
  return !isSignalled && !isOutputLost &&
         ::ppoll(watched.data(), watched.size(), &timeout, nullptr) <= 0;
}

size_t Pipes::read(std::span<char> out) {
  while (!isSignalled && !isOutputLost) {
    std::array<pollfd, 3> watched = whatEndsAWait();
    if (::poll(watched.data(), watched.size(), -1) < 0 && !isTransient(errno))
      throw failure(name, "wait");
    if (watched[1].revents != 0)
      takeSignal();
    isOutputLost = watched[2].revents != 0;
    if (watched[0].revents == 0 || isOutputLost)
      continue;
    const ssize_t count = ::read(input(), out.data(), out.size());
    if (count > 0)
      lastByte = out[count - 1];
    // Ctrl-C ends the writer too, and the line that it leaves unfinished is no row.
    if (count > 0 || (count == 0 && !isSignalled))
      return count;
    if (count < 0 && !isTransient(errno))
      throw failure(name, "read");
  }
  throw Stop();
}

void Pipes::write(std::string_view text) {
  while (!text.empty()) {
    isOutputLost = isOutputLost || !awaitOutput();
    if (isOutputLost)
      throw Stop();
    // A pipe that is ready takes this much without waiting.
    const ssize_t count =
        ::write(STDOUT_FILENO, text.data(), std::min<size_t>(text.size(), PIPE_BUF));
    if (count >= 0)
      text.remove_prefix(count);
    else if (errno == EPIPE || errno == ECONNRESET)
      isOutputLost = true;
    else if (!isTransient(errno))
      throw failure("standard output", "write");
  }
}

/// Returns false if it gives up waiting.
bool Pipes::awaitOutput() {
  constexpr int kGraceMilliseconds = 1000;
  std::array<pollfd, 2> watched{{{STDOUT_FILENO, POLLOUT, 0}, {signals.get(), POLLIN, 0}}};
  while (watched[0].revents == 0) {
    // A signal is left for `read` to find.
    const bool isEnding = isSignalled || watched[1].revents != 0;
    if (::poll(watched.data(), isEnding ? 1 : 2, isEnding ? kGraceMilliseconds : -1) == 0)
      return false;
  }
  return true;
}

void Pipes::heedSignals() {
  if (takeSignal())
    throw Stop();
}

bool Pipes::takeSignal() {
  signalfd_siginfo taken{};
  const bool hasCome = ::read(signals.get(), &taken, sizeof(taken)) > 0;
  isSignalled |= hasCome;
  return hasCome;
}

} // namespace snncc::runner
