// Finds the libraries of other models in the process, for the calls that have no handle to go by.
#pragma once

#include <optional>
#include <string>

namespace snncc::runtime {

/// The name that a library exports a function under. Null in a program, which exports none.
const char *exportedNameOf(void *function);

/// The path of another model's library, if some code is linked with it and calls `name`, but the
/// loader gives that code `own` instead. Libraries that are opened with dlopen do not count,
/// because dlsym tells them apart.
std::optional<std::string> findShadowedLibrary(const char *name, void *own);

/// Makes the calling thread's last error that of every model's library.
void spreadLastError() noexcept;

} // namespace snncc::runtime
