// Writes one recording of a camera as an event .npz, in constant memory.
#pragma once

#include "runtime/formats/events/Events.h"

namespace snncc {

/// The reader must have `count` events. Their times count from the first, which is stored as
/// `origin`. Throws an `Error` when it fails.
void convertRecording(formats::EventReader &reader, int64_t count, const std::string &outputPath);

} // namespace snncc
