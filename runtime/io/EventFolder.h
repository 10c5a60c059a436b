// A folder of event files as one data set.
#pragma once

#include "runtime/io/Events.h"
#include "runtime/io/InputFormat.h"

namespace snncc::io {

/// Each .npy, .npz, .csv and .bin file is a sample, in the format's order. They lie in the folder
/// itself, or in subfolders whose numbers are their labels. A file is opened when it is read.
std::unique_ptr<EventFile> openEventFolder(const std::string &path, const Port &port,
                                           const InputFormat &format);

} // namespace snncc::io
