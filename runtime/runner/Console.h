#pragma once

#include "runtime/io/Text.h"

namespace snncc::runner {

/// The name that the program was started under, without its folder.
const char *programName();

/// Writes to standard output at once, and throws if that fails.
void printText(std::string_view text);

void print(const auto &...parts) { printText(io::concat(parts...)); }

/// Writes a line to standard error.
void printNote(std::string_view text);

/// Rounds for people to read.
std::string withDigits(double number, int significantDigits);

} // namespace snncc::runner
