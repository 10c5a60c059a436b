// The entry point of an emitted program. Whatever goes wrong ends in a message and an exit code.
#include "runtime/runner/Commands.h"
#include "runtime/runner/Console.h"
#include "runtime/runner/Model.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

using namespace snncc;
using namespace snncc::runner;

namespace {

/// A file that took the number of a closed standard output would receive what is printed. Writing
/// to a read-only stand-in still fails.
void reserveStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", O_RDONLY);
}

/// This is how Linux reports a failed read of a mapped file.
void onBusError(int /*signal*/) {
  static constexpr char kMessage[] =
      "error: an input file was cut short, or its disk failed, while it was being read\n";
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, kMessage, sizeof(kMessage) - 1);
  ::_exit(static_cast<int>(ExitCode::BadInput));
}

void turnSignalsIntoErrors() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGBUS, onBusError);
}

ExitCode dispatchAndReport(int argc, const char *const *argv) {
  try {
    return dispatch(argc, argv);
  } catch (const ApiError &error) {
    std::fprintf(stderr, "%s\n", error.what());
    if (error.blamesDevice())
      return ExitCode::BadDevice;
  } catch (const io::Error &error) {
    std::fprintf(stderr, "%s\n", error.what());
  } catch (const std::bad_alloc &) {
    std::fprintf(stderr, "%s: error: out of memory\n  note: try a smaller --batch or --chunk\n",
                 programName());
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s: error: %s\n", programName(), error.what());
  }
  return ExitCode::BadInput;
}

} // namespace

int main(int argc, char **argv) {
  reserveStandardStreams();
  turnSignalsIntoErrors();
  return static_cast<int>(dispatchAndReport(argc, argv));
}
