// snncc: the process around the command line, which ends every failure with a message.

#include "compiler/driver/commands/CommandLine.h"
#include "runtime/support/Error.h"
#include "runtime/support/OutputFile.h"
#include "runtime/support/Signals.h"

#include "llvm/Support/ErrorHandling.h"

#include <cstdlib>
#include <exception>

namespace {

constexpr std::string_view kNoMemory =
    "snncc: error: the model or its input is too large for this machine's memory\n";

/// Reports the exception that is being handled and exits. Any thread may call it.
[[noreturn]] void exitOverException() {
  try {
    throw;
  } catch (const snncc::Error &error) {
    snncc::exitAtOnce({error.what(), "\n"});
  } catch (const std::bad_alloc &) {
    snncc::exitAtOnce({kNoMemory});
  } catch (const std::exception &error) {
    snncc::exitAtOnce({"snncc: error: ", error.what(), "\n"});
  }
}

} // namespace

int main(int argc, char **argv) {
  snncc::reserveStandardStreams();
  snncc::turnSignalsIntoErrors();
  // LLVM, which has no exceptions, would abort.
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { snncc::exitAtOnce({kNoMemory}); });
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    snncc::exitAtOnce({"snncc: error: LLVM cannot go on: ", reason, "\n"});
  });
  // Nothing catches an exception on the threads of llvm::parallelFor.
  std::set_terminate([] { std::current_exception() ? exitOverException() : std::abort(); });
  try {
    return snncc::runCommandLine(argc, argv);
  } catch (...) {
    exitOverException();
  }
}
