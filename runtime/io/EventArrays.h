// Events in NumPy's formats. They are read in place.
#pragma once

#include "runtime/io/Events.h"
#include "runtime/io/Npz.h"

namespace snncc::io {

/// One sample, from a structured array such as Tonic's.
std::unique_ptr<EventFile> parseEventRecords(const NpyContents &records, TimeUnit unit);

/// Whether the archive has the arrays `t` and `x`.
bool holdsEvents(const Npz &archive);

/// Beside an array for each field, `offsets` tells where each sample starts and the last one ends.
/// Without it there is one sample.
std::unique_ptr<EventFile> parseEventArchive(const std::string &path, const Npz &archive,
                                             TimeUnit unit);

} // namespace snncc::io
