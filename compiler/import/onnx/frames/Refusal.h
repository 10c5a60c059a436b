// Says why a graph cannot be imported, and where in the user's code the cause lies.
#pragma once

#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

namespace snncc::onnx {

/// What an ONNX node stands for in the user's code. The last two may be empty.
struct Origin {
  std::string operation;
  std::string module;
  std::string source;

  auto operator<=>(const Origin &) const = default;

  /// Returns text such as "aten.flip in 'encoder', at model.py:12".
  std::string describe() const {
    return operation + (module.empty() ? "" : " in " + quote(module)) +
           (source.empty() ? "" : ", at " + source);
  }
};

/// The subject of these errors is an origin, or is empty until the interpreter fills it in.
[[noreturn]] inline void refuse(std::string_view cause, std::string_view note = {}) {
  throw Error("", cause, note);
}

[[noreturn]] inline void refuseAt(const Origin *origin, std::string_view cause,
                                  std::string_view note = {}) {
  throw Error(origin ? origin->describe() : "", cause, note);
}

inline void require(bool holds, std::string_view cause) {
  if (!holds)
    refuse(cause);
}

} // namespace snncc::onnx
