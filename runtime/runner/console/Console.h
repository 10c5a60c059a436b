// Writes text, JSON, notes and tables to standard output and standard error.
#pragma once

#include "runtime/support/Text.h"

#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace snncc::runner {

using Json = nlohmann::ordered_json;

/// The name that the program was started under, without its folder.
const char *programName();

/// Writes to standard output at once, and throws if that fails.
void printText(std::string_view text);

/// Sends `printText` to standard error, for when a file is being written to standard output.
void printToStandardError();

template <typename... Values> void print(fmt::format_string<Values...> format, Values &&...values) {
  printText(fmt::format(format, std::forward<Values>(values)...));
}

/// Gives one line, with a space after each comma and colon. Bytes that are not UTF-8 become U+FFFD.
std::string lineOf(const Json &json);

/// Writes a line to standard error.
void printNote(std::string_view text);

/// Rounds for people to read.
std::string withDigits(double number, int significantDigits);
std::string asPercent(double share);

using Table = std::vector<std::vector<std::string>>;

/// Returns a line for each row, with the columns aligned.
std::string layOut(const Table &table);

} // namespace snncc::runner
