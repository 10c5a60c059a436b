// Reads the .bin files of N-MNIST and N-Caltech101, which hold a sample each.
#pragma once

#include "runtime/io/Events.h"

namespace snncc::io {

/// An event is five bytes: x, y, a bit of polarity and 23 big-endian bits of microseconds.
/// Its times are microseconds, whatever the binning's unit. That only says which ticks to give.
std::unique_ptr<EventFile> parseNmnist(const std::string &path, const Bytes &contents,
                                       TimeUnit unit);

} // namespace snncc::io
