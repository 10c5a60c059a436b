// `compare --report`: the findings as one page, which has no script and loads nothing.
#pragma once

#include "runtime/runner/Activity.h"
#include "runtime/runner/compare/Findings.h"
#include "runtime/runner/report/Html.h"

namespace snncc::runner {

/// It draws only some layers, samples and steps, so that the page stays under 5 MB.
std::string drawReport(const Findings &findings, const Activity &activity);

// Its parts.

/// A swatch for each of the classes of the style sheet, with its meaning.
Html drawLegend(std::initializer_list<std::pair<const char *, const char *>> entries);

/// Rasters and traces of a few samples, those that differ first if any do.
Html drawCloseUps(const Findings &findings);

} // namespace snncc::runner
