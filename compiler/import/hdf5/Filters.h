// The compression filters that recordings use, and that the HDF5 library lacks.
#pragma once

#include <cstddef>
#include <cstdint>

namespace snncc::hdf5 {

/// This is the number of Prophesee's filter.
inline constexpr int64_t kEcfFilter = 0x8ECF;

/// Teaches the library Blosc, or loads the plugin for ECF if the user has installed it. No other
/// filter makes it load code.
void provideFilter(int64_t filter);

/// The library would read past the end of a Blosc chunk that unpacks to less than this.
void expectChunksOf(size_t bytes);

} // namespace snncc::hdf5
