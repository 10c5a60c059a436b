// Reads text as editors on any system save it.
#pragma once

#include <string>

namespace snncc {

/// Returns UTF-8 without a byte order mark. Throws io::Error if the file is not text.
std::string readTextFile(const std::string &path);

} // namespace snncc
