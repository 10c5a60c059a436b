// Reads text as editors on any system save it.
#pragma once

#include <cstdint>
#include <string>

namespace snncc {

/// Returns UTF-8 without a byte order mark. Throws Error if the file is not text, or is
/// longer than `mostBytes`.
std::string readTextFile(const std::string &path, int64_t mostBytes);

} // namespace snncc
