#pragma once

#include <string>

namespace snncc {

/// Makes a static library of one object, which holds a model, the runtime and the libraries that
/// it needs. Only the C API and the functions of the prefix stay visible, so nothing clashes with a
/// program's own libstdc++ or zlib, or with another model. Throws an `Error` on failure.
std::string archiveOf(const std::string &object, const std::string &prefix);

} // namespace snncc
