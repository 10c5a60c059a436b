#include "runtime/support/ByteSource.h"

#include "runtime/support/memory/Mappings.h"

#include <algorithm>
#include <utility>

namespace snncc {
namespace {

constexpr size_t kPiece = 64 << 10;

Lines::Supply supplyOf(Bytes contents) {
  return [contents = std::move(contents), position = size_t{0}](std::span<char> out) mutable {
    const size_t count = contents.text().copy(out.data(), out.size(), position);
    releaseMappedBehind(contents.span, position, position + count);
    position += count;
    return count;
  };
}

} // namespace

ByteSource::ByteSource(Bytes contents) : ByteSource(supplyOf(std::move(contents))) {}

std::span<const uint8_t> ByteSource::peek(size_t count) {
  while (end - start < count && fetchMore()) {
  }
  return available().first(std::min(count, end - start));
}

bool ByteSource::skip(uint64_t count) {
  do {
    const size_t taken = std::min<uint64_t>(count, end - start);
    start += taken;
    skipped += taken;
    count -= taken;
  } while (count > 0 && fetchMore());
  return count == 0;
}

bool ByteSource::fetchMore() {
  if (!supply)
    return false;
  if (start > 0)
    std::ranges::copy(available(), buffer.begin());
  end -= std::exchange(start, 0);
  // The buffer grows as bytes arrive, so a size that a damaged file claims costs no memory.
  buffer.resize(std::max(buffer.size(), end + kPiece));
  const size_t received = supply({reinterpret_cast<char *>(&buffer[end]), kPiece});
  end += received;
  if (received == 0)
    supply = nullptr; // Asking again would make a terminal wait for a second Ctrl-D.
  return received > 0;
}

} // namespace snncc
