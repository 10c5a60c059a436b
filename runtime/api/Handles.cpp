#include "runtime/api/Handles.h"

#include <span>

namespace snncc::runtime {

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

const snncc_library kOwnLibrary{findOwn, snncc_last_diagnostic};

} // namespace snncc::runtime
