#include "runtime/runner/console/Console.h"

#include "runtime/runner/console/Json.h"
#include "runtime/support/Error.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace snncc::runner {
namespace {

FILE *results = stdout;

} // namespace

const char *programName() { return program_invocation_short_name; }

void printText(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), results) != text.size() || std::fflush(results) != 0)
    throw Error("standard output", fmt::format("cannot write: {}", std::strerror(errno)));
}

void printToStandardError() { results = stderr; }

std::string lineOf(const Json &json) {
  // The library puts spaces only into text that it indents. No string holds a raw line break.
  std::string line;
  for (const char c : json.dump(0, ' ', false, Json::error_handler_t::replace))
    if (c != '\n' || line.back() == ',')
      line += c == '\n' ? ' ' : c;
  return line + "\n";
}

void printNote(std::string_view text) {
  std::fputs(fmt::format("{}: note: {}\n", programName(), text).c_str(), stderr);
}

std::string withDigits(double number, int significantDigits) {
  return describeNumber(
      std::strtod(fmt::format("{:.{}g}", number, significantDigits).c_str(), nullptr));
}

std::string asPercent(double share) { return withDigits(100 * share, 4) + "%"; }

std::string layOut(const Table &table) {
  constexpr size_t kGap = 2;
  std::vector<size_t> widths;
  for (const std::vector<std::string> &row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size() + kGap);
  }
  std::string text;
  for (const std::vector<std::string> &row : table) {
    for (size_t column = 0; column < row.size(); ++column)
      text.append(row[column]).append(widths[column] - row[column].size(), ' ');
    text.erase(text.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

} // namespace snncc::runner
