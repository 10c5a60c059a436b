#include "runtime/core/Handles.h"

#include <array>
#include <cstdio>
#include <span>

namespace snncc::core {

/// The linker defines these two, around what SNNCC_FORWARD lists.
[[gnu::visibility("hidden")]] extern const Forwarded<void>
    kFirstForwarded[] asm("__start_snncc_forwarded");
[[gnu::visibility("hidden")]] extern const Forwarded<void>
    kEndOfForwarded[] asm("__stop_snncc_forwarded");

namespace {

void *findOwn(std::string_view name) {
  for (const Forwarded<void> &function : std::span(kFirstForwarded, kEndOfForwarded))
    if (function.name == name)
      return function.own;
  return nullptr;
}

} // namespace

const snncc_library kOwnLibrary{findOwn, snncc_last_error};

snncc_status refuseAsTooNew(std::string_view function) {
  std::array<char, 256> text{};
  std::snprintf(text.data(), text.size(),
                "%.*s: error: the handle's library is older than this function\n"
                "  note: compile that model again",
                static_cast<int>(function.size()), function.data());
  snncc_set_last_error(text.data());
  return SNNCC_ERROR_ARGUMENT;
}

} // namespace snncc::core
