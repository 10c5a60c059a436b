// The one exception that reading and writing files throws.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace snncc::io {

/// `what()` is ready to print, but for the last newline:
///
///     FILE: error: cause
///       note: what to do
class Error : public std::runtime_error {
public:
  Error(std::string_view file, std::string_view cause, std::string_view note = {})
      : std::runtime_error(std::string(file)
                               .append(": error: ")
                               .append(cause)
                               .append(note.empty() ? "" : "\n  note: ")
                               .append(note)) {}
};

} // namespace snncc::io
