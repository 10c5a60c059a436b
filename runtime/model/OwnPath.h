#pragma once

#include <string>

namespace snncc::runtime {

/// Returns the real path of the executable or library that holds the runtime, whatever link, search
/// path or working directory it was loaded through.
const std::string &ownPath();

} // namespace snncc::runtime
