// The report's pictures, as inline SVG and tables. Each is of bounded size, whatever it is given.
#pragma once

#include "runtime/runner/compare/Comparison.h"
#include "runtime/runner/compare/Replay.h"
#include "runtime/runner/report/Html.h"

namespace snncc::runner {

/// The most steps that an excerpt may have to be drawn.
inline constexpr int64_t kMostDrawnSteps = 300;

/// Neurons against time. Values that agree are grey, and others have the colour of the side that is
/// higher. `marked`, unless it is null, gets a ring.
Html drawRaster(const Excerpt &excerpt, const Difference *marked);

/// One channel over time, ours and the expected. With `isCumulative`, its running sum.
Html drawTrace(const Excerpt &excerpt, int64_t channel, bool isCumulative);

/// Some channels of a readout, around `channel`.
Html drawReadout(const Excerpt &excerpt, int64_t channel);

/// A cell for each sample, or for each few. `firstNumber` is that of the first sample.
Html drawSamples(std::span<const Outcome> samples, int64_t firstNumber);

/// Labels against the classes that `chosen` selects. Samples without a class get a last column.
Html drawConfusion(std::span<const Outcome> samples, std::span<const int64_t> labels,
                   Outcome::Class Outcome::*chosen);

} // namespace snncc::runner
