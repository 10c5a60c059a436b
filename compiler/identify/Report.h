// What a search found, for a person and for a program. See docs/outputs-differ.md.
#pragma once

#include "compiler/identify/Search.h"

namespace snncc::identify {

std::string describe(const Findings &findings);

/// Returns one JSON object and a newline.
std::string toJson(const Findings &findings);

} // namespace snncc::identify
