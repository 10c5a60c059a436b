// Keeps track of the files that are mapped, and of the memory that they take.
#pragma once

#include "runtime/support/Bytes.h"

namespace snncc {

/// Takes over a read-only mapping of a whole open file. `fileMappedAt` gives `path` for it.
Bytes adoptMapping(const std::string &path, int file, void *start, size_t size);

/// From now on, a large file takes no more memory than a small one: pages that have been read are
/// given back, and large deflated arrays are inflated into scratch files.
void startSavingMemory();
bool isSavingMemory();

/// Code that goes through a mapped file calls this as it goes. It is cheap.
void countMappedRead(size_t bytes);

/// The system maps the pages around one that is read, so a jump counts as a read of this size.
inline constexpr size_t kBytesMappedAtOnce = 64 << 10;

/// Copies bytes that lie in a mapped file. While memory is being saved it reads the file instead,
/// which is quicker than to map pages that will soon be given back.
void copyMapped(std::span<const uint8_t> bytes, uint8_t *out);

/// A reader that goes from front to back calls this when it has moved on from one offset to the
/// other. Now and then it gives back the pages behind it, which can still be read.
void releaseMappedBehind(std::span<const uint8_t> file, size_t from, size_t to);

/// Whether the address lies in a mapped file.
bool isMapped(const void *address);

} // namespace snncc
