// Finds how many threads are worth starting.
#pragma once

#include <optional>
#include <string>

namespace snncc {

/// The cores that the calling thread may run on, or fewer if a quota keeps them from being busy.
size_t availableCores();

/// The tightest CPU quota of the process's control groups and of those around them, rounded up to
/// whole cores. `root` is the folder that holds proc and sys.
std::optional<size_t> coresOfQuota(const std::string &root = "");

} // namespace snncc
