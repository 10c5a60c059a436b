#include "runtime/io/Lines.h"

#include "runtime/io/Text.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace snncc::io {
namespace {

constexpr size_t kLongestLine = 64 << 20;
constexpr size_t kPiece = 64 << 10;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

} // namespace

std::optional<std::string_view> Lines::next() {
  size_t length = 0;
  do {
    if (!rest.empty() && std::exchange(followsReturn, false) && rest.starts_with('\n'))
      rest.remove_prefix(1);
    length = std::find_if(rest.begin() + length, rest.end(),
                          [](char c) { return c == '\n' || c == '\r'; }) -
             rest.begin();
    if (length > kLongestLine)
      throw Error(file, concat("line ", number + 1, " is longer than ", kLongestLine, " bytes"));
  } while (length == rest.size() && fetchMore());
  return rest.empty() ? std::nullopt : std::optional(take(length));
}

std::string_view Lines::take(size_t length) {
  std::string_view line = rest.substr(0, length);
  followsReturn = rest.substr(length).starts_with('\r');
  rest.remove_prefix(std::min(length + 1, rest.size()));
  ++number;
  if (line.starts_with(kByteOrderMark))
    line.remove_prefix(kByteOrderMark.size());
  return line;
}

bool Lines::fetchMore() {
  if (!supply)
    return false;
  const size_t kept = rest.size();
  if (kept > 0 && rest.data() != buffer.data())
    std::memmove(buffer.data(), rest.data(), kept);
  buffer.resize(std::max(buffer.size(), kept + kPiece));
  rest = {buffer.data(), kept};
  const size_t count = supply(std::span(buffer).subspan(kept));
  rest = {buffer.data(), kept + count};
  // A terminal would wait for a second end.
  if (count == 0)
    supply = nullptr;
  return count > 0;
}

std::string Lines::position() const { return concat("line ", number); }

Error Lines::error(std::string_view cause, std::string_view note) const {
  return {file, concat(position(), ": ", cause), note};
}

} // namespace snncc::io
