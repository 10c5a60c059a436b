#pragma once

#include "runtime/io/Text.h"

#include <vector>

namespace snncc::runner {

/// The name that the program was started under, without its folder.
const char *programName();

/// Writes to standard output at once, and throws if that fails.
void printText(std::string_view text);

/// Makes `printText` keep out of the way of a file that is written to standard output.
void printToStandardError();

void print(const auto &...parts) { printText(io::concat(parts...)); }

/// Writes a line to standard error.
void printNote(std::string_view text);

/// Rounds for people to read.
std::string withDigits(double number, int significantDigits);
std::string asPercent(double share);

/// Rows of cells.
using Table = std::vector<std::vector<std::string>>;

/// A line for each row, with the columns aligned.
std::string layOut(const Table &table);

} // namespace snncc::runner
