// The entry point of an emitted program. Whatever goes wrong ends in a message and an exit code.
#include "runtime/io/OutputFile.h"
#include "runtime/io/Signals.h"
#include "runtime/runner/Api.h"
#include "runtime/runner/Commands.h"
#include "runtime/runner/Console.h"

#include <cstdio>

using namespace snncc;
using namespace snncc::runner;

namespace {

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
  io::reserveStandardStreams();
  io::turnSignalsIntoErrors();
  return static_cast<int>(dispatchAndReport(argc, argv));
}
