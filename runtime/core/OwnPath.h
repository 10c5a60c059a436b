#pragma once

#include <string>

namespace snncc::core {

/// The real path of the executable or library that holds the runtime, whatever link, search path or
/// working directory it was loaded through.
std::string ownPath();

} // namespace snncc::core
