// The reader of each camera format. Cameras.cpp chooses among them.
#pragma once

#include "runtime/formats/cameras/CameraReader.h"

namespace snncc::formats {

inline constexpr std::string_view kAedatMagic = "#!AER-DAT";
inline constexpr std::string_view kEventStreamMagic = "Event Stream";

/// These start after the header (see PropheseeHeader.h).
std::unique_ptr<EventReader> readEvt2(CameraInput input);
std::unique_ptr<EventReader> readEvt3(CameraInput input);
std::unique_ptr<EventReader> readDat(CameraInput input);

/// These start after the line that gives the version.
std::unique_ptr<EventReader> readAedat2(CameraInput input);
std::unique_ptr<EventReader> readAedat3(CameraInput input);
std::unique_ptr<EventReader> readAedat4(CameraInput input);

/// These start at the first byte.
std::unique_ptr<EventReader> readEventStream(CameraInput input);
std::unique_ptr<EventReader> readFaeryRecords(CameraInput input);

} // namespace snncc::formats
