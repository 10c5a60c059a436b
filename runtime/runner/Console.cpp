#include "runtime/runner/Console.h"

#include "runtime/io/Error.h"

#include <algorithm>
#include <array>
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
    throw io::Error("standard output", io::concat("cannot write: ", std::strerror(errno)));
}

void printToStandardError() { results = stderr; }

void printNote(std::string_view text) {
  std::fputs(io::concat(programName(), ": note: ", text, "\n").c_str(), stderr);
}

std::string withDigits(double number, int significantDigits) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.*e", significantDigits - 1, number);
  return io::toText(std::strtod(text.data(), nullptr));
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
