// Reads the file of --classes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace snncc::runner {

/// Takes each line that is not blank, without the spaces around it. Throws unless the text is UTF-8
/// and has that many names.
std::vector<std::string> readClassNames(const std::string &path, int64_t classes);

} // namespace snncc::runner
