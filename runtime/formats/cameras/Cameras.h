// Reads the files and pipes of event cameras, in constant memory. Events come out upright, with
// p = 1 for brighter. Their times are the camera's own microseconds, with wraps undone.
#pragma once

#include "runtime/formats/events/Events.h"
#include "runtime/support/Lines.h"

namespace snncc::formats {

/// Whether a file of that name, which starts with `head`, is to be read as a camera's.
bool isCameraFile(std::string_view path, std::string_view head);

bool hasCameraExtension(std::string_view name);

std::unique_ptr<EventFile> parseCameraFile(const std::string &path, const Bytes &contents);

/// `Events` is faery's records of 13 bytes: int64 t, uint16 x and y, uint8 p.
enum class CameraPipe { Evt2, Evt3, Events };

/// For EVT it waits until the first bytes show whether there is a header, and reads that, so the
/// reader's `sensor` is known at once. `next` waits only while no whole event has arrived. What the
/// supply throws passes through, and `next` can then be called again. `earlierDecoder` is that of
/// the progress of a pipe which this one goes on from.
std::unique_ptr<EventReader> readCameraPipe(std::string name, CameraPipe format,
                                            Lines::Supply supply,
                                            std::string_view earlierDecoder = {});

/// How far the reader of a pipe has come, for a saved state.
struct CameraProgress {
  /// The sensor's width and height as int64, and what the words so far have set, such as the time.
  std::string decoder;
  /// The bytes that have arrived and are not decoded.
  std::string unread;
};

/// The reader must be one of `readCameraPipe`.
CameraProgress progressOf(const EventReader &reader);

} // namespace snncc::formats
