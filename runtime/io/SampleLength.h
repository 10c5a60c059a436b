// The steps of a file's samples of events, and whether their times bear those out.
#pragma once

#include "runtime/io/Events.h"

namespace snncc::io {

/// The binning's steps, or else those of the longest sample. Throws if the times seem to have
/// another origin or unit. It reads few events if the binning has steps, beginning with those of
/// `firstSample`.
int64_t findSampleLength(const std::string &path, const EventFile &file, const Binner &binner,
                         int64_t firstSample);

} // namespace snncc::io
