// Hands a call of the C API on to the library that made its handle.
//
// Every model's library exports the same snncc_ functions, so a program that is linked with several
// calls those of the first for all of them. The libraries may come from different releases of
// snncc, so none may look into another's handle, beyond its `library`.
#pragma once

#include "runtime/api/LastError.h"

#include <string_view>
#include <type_traits>

/// All that one library knows of another. This layout must never change.
struct snncc_library {
  /// Gives one of its functions that take a handle, or null if it is too old to have that one.
  void *(*find)(std::string_view name);
  const snncc_diagnostic *(*lastDiagnostic)();
};

/// The first line of each function that takes a handle. It takes the function, and then all of its
/// arguments. It also lists the function for `find`, in a section that the linker gathers.
#define SNNCC_FORWARD(function, handle, ...)                                                       \
  [[gnu::used, gnu::retain, gnu::section("snncc_forwarded")]]                                      \
  static constexpr snncc::runtime::Forwarded<decltype(function)> kListed{#function, function};     \
  if ((handle) && (handle)->library != &snncc::runtime::kOwnLibrary)                               \
  return kListed.callIn(*(handle)->library, handle __VA_OPT__(, ) __VA_ARGS__)

namespace snncc::runtime {

extern const snncc_library kOwnLibrary;

/// This must be the first base of a model and of a session, which have no virtual functions.
struct Handle {
  const snncc_library *library = &kOwnLibrary;
};

template <typename Function> struct Forwarded {
  const char *name;
  Function *own;

  auto callIn(const snncc_library &library, auto... arguments) const {
    using Result = decltype(own(arguments...));
    auto *const theirs = reinterpret_cast<Function *>(library.find(name));
    if constexpr (std::is_same_v<Result, snncc_status>) {
      if (!theirs)
        return fail(SNNCC_ERROR_ARGUMENT, name, "the handle's library is older than this function",
                    "compile that model again");
      const snncc_status status = theirs(arguments...);
      // The caller will ask this library, which is the one that it called.
      if (status != SNNCC_OK)
        snncc_set_last_diagnostic(library.lastDiagnostic());
      return status;
    } else {
      return theirs ? theirs(arguments...) : Result();
    }
  }
};

} // namespace snncc::runtime
