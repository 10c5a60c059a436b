// Parses JSON strictly.
#pragma once

#include <nlohmann/json.hpp>

namespace snncc {

using Json = nlohmann::json;

/// Throws an Error about the file `path` unless `text` is one object, within the limits and
/// with no key given twice. `role` says what the text is, as in "the header".
Json parseJsonObject(std::string_view text, const std::string &path, std::string_view role);

} // namespace snncc
