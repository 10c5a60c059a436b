// Cuts text into lines, whether it is all in memory or still arriving.
#pragma once

#include "runtime/support/Bytes.h"
#include "runtime/support/Error.h"

#include <functional>
#include <optional>
#include <vector>

namespace snncc {

inline constexpr std::string_view kNameEncoding =
    "save the text as UTF-8, or name its encoding, as in --encoding UTF-16";

/// Lines end in LF, CR or both. Each is handed over without waiting for any byte after its end.
class Lines {
public:
  /// Waits for some bytes, stores them and gives their number, which is zero at the end.
  using Supply = std::function<size_t(std::span<char>)>;

  /// The encoding is a name that iconv knows. Without one, the text is UTF-8.
  Lines(std::string path, Supply supply, const std::string &encoding = {});
  Lines(std::string path, Bytes text, const std::string &encoding = {});

  /// Gives UTF-8 without a line end or a byte order mark. It is valid until the next call.
  std::optional<std::string_view> next();

  const std::string &path() const { return file; }
  /// The number of the line that was read last, counted from 1.
  int64_t number() const { return count; }
  /// Makes an error that names the last line read, unless another `line` is given.
  Error error(std::string_view cause, std::string_view note = {}, int64_t line = 0) const;

private:
  bool fetchMore();

  std::string file;
  Supply supply;
  std::vector<char> buffer;
  /// The part of the buffer that has not been handed over yet.
  std::string_view rest;
  int64_t count = 0;
  bool followsReturn = false;
};

} // namespace snncc
