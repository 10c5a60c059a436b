// Reads NumPy's .npy format, versions 1 to 3.
#pragma once

#include "runtime/io/Array.h"

namespace snncc::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// `parseNpy` reads no further into a file than this.
inline constexpr size_t kLongestNpyHeader = 1 << 17;

/// The array that the contents of a .npy file hold, without copying it.
Array parseNpy(const Origin &origin, const Bytes &contents);

} // namespace snncc::io
