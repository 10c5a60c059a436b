// snncc's commands and their options.
#pragma once

namespace snncc {

/// Runs the command that the arguments name, and gives the exit code. It throws an `Error` for
/// what it has not reported itself.
int runCommandLine(int argc, char **argv);

} // namespace snncc
