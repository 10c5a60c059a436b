#include "compiler/import/hdf5/Filters.h"

#include <blosc.h>
#include <hdf5.h>

namespace snncc::hdf5 {
namespace {

constexpr H5Z_filter_t kBloscFilter = 32001;

size_t expectedChunkBytes = 0;

/// Replaces the buffer by what it unpacks to, and returns that size, or zero if it is damaged.
size_t unpackBlosc(unsigned /*flags*/, size_t /*optionCount*/, const unsigned * /*options*/,
                   size_t packedSize, size_t *bufferSize, void **buffer) {
  // A filter that ran before this one may have added a checksum.
  constexpr size_t kSlack = 64;
  size_t size = 0;
  if (blosc_cbuffer_validate(*buffer, packedSize, &size) != 0 || size < expectedChunkBytes ||
      size > expectedChunkBytes + kSlack)
    return 0;
  void *unpacked = H5allocate_memory(size, /*clear=*/false);
  if (!unpacked || blosc_decompress_ctx(*buffer, unpacked, size, /*numinternalthreads=*/1) !=
                       static_cast<int64_t>(size)) {
    H5free_memory(unpacked);
    return 0;
  }
  H5free_memory(*buffer);
  *buffer = unpacked;
  return *bufferSize = size;
}

} // namespace

void provideFilter(int64_t filter) {
  if (filter == kBloscFilter) {
    const H5Z_class2_t blosc{.version = H5Z_CLASS_T_VERS,
                             .id = kBloscFilter,
                             .decoder_present = 1,
                             .name = "blosc",
                             .filter = unpackBlosc};
    H5Zregister(&blosc);
  } else if (filter == kEcfFilter) {
    H5PLset_loading_state(H5PL_FILTER_PLUGIN);
    H5Zfilter_avail(kEcfFilter);
    H5PLset_loading_state(0);
  }
}

void expectChunksOf(size_t bytes) { expectedChunkBytes = bytes; }

} // namespace snncc::hdf5
