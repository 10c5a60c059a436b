// The commands of an emitted program, each in a file of its name. They throw when they fail.
#pragma once

#include "runtime/runner/Options.h"

namespace snncc::runner {

ExitCode run(const Options &options);
ExitCode compare(const Options &options);
ExitCode bench(const Options &options);
ExitCode stream(const Options &options);
ExitCode info(const Options &options);
ExitCode doctor(const Options &options);

/// Parses the command line, and carries out the command that it names.
ExitCode dispatch(int argc, const char *const *argv);

} // namespace snncc::runner
