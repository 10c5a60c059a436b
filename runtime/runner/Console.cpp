#include "runtime/runner/Console.h"

#include "runtime/io/Error.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace snncc::runner {

const char *programName() { return program_invocation_short_name; }

void printText(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw io::Error("standard output", io::concat("cannot write: ", std::strerror(errno)));
}

void printNote(std::string_view text) {
  std::fputs(io::concat(programName(), ": note: ", text, "\n").c_str(), stderr);
}

std::string withDigits(double number, int significantDigits) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.*e", significantDigits - 1, number);
  return io::toText(std::strtod(text.data(), nullptr));
}

} // namespace snncc::runner
