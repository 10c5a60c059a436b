#include "runtime/support/memory/Mappings.h"

#include "runtime/support/FileDescriptor.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>

namespace snncc {
namespace {

struct Mapping {
  std::span<const uint8_t> bytes;
  std::string path;
  /// The file stays open only while memory is being saved.
  FileDescriptor file;
};

/// The key is the address just past the end.
std::map<const void *, Mapping> mappings;
std::mutex mappingsMutex;

std::atomic<bool> savesMemory;

/// The caller holds the lock.
const Mapping *mappingAt(const void *address) {
  const auto found = mappings.upper_bound(address);
  return found == mappings.end() || address < found->second.bytes.data() ? nullptr : &found->second;
}

bool readFromFile(std::span<const uint8_t> bytes, uint8_t *out) {
  const std::scoped_lock lock(mappingsMutex);
  const Mapping *mapping = mappingAt(bytes.data());
  return mapping && ::pread(mapping->file.get(), out, bytes.size(),
                            bytes.data() - mapping->bytes.data()) == std::ssize(bytes);
}

/// Returns how much of the process's memory holds files, or zero if the system does not say.
size_t residentFileBytes() {
  static const FileDescriptor sizes(::open("/proc/self/statm", O_RDONLY | O_CLOEXEC));
  std::array<char, 256> text{};
  if (::pread(sizes.get(), text.data(), text.size() - 1, 0) <= 0)
    return 0;
  constexpr int kSharedPagesField = 3;
  char *next = text.data();
  size_t pages = 0;
  for (int field = 0; field < kSharedPagesField; ++field)
    pages = std::strtoull(next, &next, 10);
  return pages * ::sysconf(_SC_PAGESIZE);
}

/// The pages stay in the system's cache for as long as there is room, so they come back quickly.
void releasePagesIfMany() {
  constexpr size_t kMostBytes = 16 << 20;
  const std::scoped_lock lock(mappingsMutex);
  static size_t afterRelease = residentFileBytes();
  if (residentFileBytes() <= afterRelease + kMostBytes)
    return;
  for (const auto &[end, mapping] : mappings)
    ::madvise(const_cast<uint8_t *>(mapping.bytes.data()), mapping.bytes.size(), MADV_DONTNEED);
  afterRelease = residentFileBytes();
}

void releaseMapped(std::span<const uint8_t> bytes) {
  const size_t inPage = reinterpret_cast<uintptr_t>(bytes.data()) % ::sysconf(_SC_PAGESIZE);
  if (isMapped(bytes.data()))
    ::madvise(const_cast<uint8_t *>(bytes.data() - inPage), inPage + bytes.size(), MADV_DONTNEED);
}

} // namespace

Bytes adoptMapping(const std::string &path, int file, void *start, size_t size) {
  const std::span bytes(static_cast<const uint8_t *>(start), size);
  const void *end = bytes.data() + size;
  const std::shared_ptr<void> owner(start, [=](void *) {
    const std::scoped_lock lock(mappingsMutex);
    mappings.erase(end);
    ::munmap(start, size);
  });
  const std::scoped_lock lock(mappingsMutex);
  mappings[end] = {bytes, path,
                   FileDescriptor(savesMemory ? ::fcntl(file, F_DUPFD_CLOEXEC, 0) : -1)};
  return {bytes, owner};
}

std::string_view fileMappedAt(const void *address) {
  // No thread reads a mapped file while it holds the lock, so the faulting one cannot.
  const std::scoped_lock lock(mappingsMutex);
  const Mapping *mapping = mappingAt(address);
  return mapping ? std::string_view(mapping->path) : "an input file";
}

bool isMapped(const void *address) {
  const std::scoped_lock lock(mappingsMutex);
  return mappingAt(address) != nullptr;
}

void copyMapped(std::span<const uint8_t> bytes, uint8_t *out) {
  // If the file has been cut short, the copy ends in the usual error.
  if (!readFromFile(bytes, out))
    std::ranges::copy(bytes, out);
}

void releaseMappedBehind(std::span<const uint8_t> file, size_t from, size_t to) {
  constexpr size_t kBytesBetweenReleases = 256 << 10;
  // The system may have mapped a huge page around a later read, and so released bytes again.
  constexpr size_t kMargin = 4 << 20;
  countMappedRead(to - from);
  if (from / kBytesBetweenReleases != to / kBytesBetweenReleases)
    releaseMapped(file.first(to).subspan(from - std::min(from, kMargin)));
}

void startSavingMemory() { savesMemory = true; }

bool isSavingMemory() { return savesMemory; }

void countMappedRead(size_t bytes) {
  constexpr size_t kBytesBetweenChecks = 256 << 10;
  static std::atomic<size_t> unchecked;
  if (!savesMemory || unchecked.fetch_add(bytes) + bytes < kBytesBetweenChecks)
    return;
  unchecked = 0;
  releasePagesIfMany();
}

} // namespace snncc
