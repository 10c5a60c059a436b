// snncc: the process around the command line, which ends every failure with a message.

#include "compiler/driver/commands/CommandLine.h"
#include "compiler/driver/commands/Diagnostics.h"
#include "runtime/io/Error.h"
#include "runtime/io/OutputFile.h"
#include "runtime/io/Signals.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/raw_ostream.h"

namespace {

constexpr std::string_view kNoMemory =
    "snncc: error: the model or its input is too large for this machine's memory\n";

} // namespace

int main(int argc, char **argv) {
  snncc::io::reserveStandardStreams();
  snncc::io::turnSignalsIntoErrors();
  // LLVM, which has no exceptions, would abort.
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { snncc::io::exitAtOnce({kNoMemory}); });
  try {
    return snncc::runCommandLine(argc, argv);
  } catch (const snncc::io::Error &error) {
    llvm::errs() << error.what() << '\n';
  } catch (const std::bad_alloc &) {
    llvm::errs() << kNoMemory;
  } catch (const std::exception &error) {
    llvm::errs() << "snncc: error: " << error.what() << '\n';
  }
  return snncc::kExitBadInput;
}
