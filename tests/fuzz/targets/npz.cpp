#include "runtime/formats/npy/Npz.h"
#include "tests/fuzz/Harness.h"

#include <zlib.h>

namespace snncc::fuzz {
namespace {

uint32_t trueCrcOf(const formats::ZipMember &member) {
  const std::span<const uint8_t> data = member.data.span;
  if (member.method != formats::ZipMember::kDeflated)
    return crc32_z(0, data.data(), data.size());
  std::vector<uint8_t> inflated(std::min<uint64_t>(member.size, 1 << 20));
  z_stream stream{.next_in = const_cast<uint8_t *>(data.data()),
                  .avail_in = static_cast<uInt>(data.size()),
                  .next_out = inflated.data(),
                  .avail_out = static_cast<uInt>(inflated.size())};
  inflateInit2(&stream, -MAX_WBITS);
  inflate(&stream, Z_NO_FLUSH);
  inflateEnd(&stream);
  return crc32_z(0, inflated.data(), inflated.size());
}

/// Takes the marks of directory entries to be in the members' order, as they are in most files.
void repairCrcs(std::span<uint8_t> file) {
  constexpr size_t kCrcOffset = 16;
  size_t next = 0;
  for (const formats::ZipMember &member : formats::listZipMembers("x.npz", view(file))) {
    const size_t entry = view(file).text().find("PK\1\2", next);
    if (entry == std::string_view::npos || entry + kCrcOffset + sizeof(uint32_t) > file.size())
      return;
    store(file, entry + kCrcOffset, trueCrcOf(member));
    next = entry + kCrcOffset;
  }
}

} // namespace

void parse(std::span<uint8_t> file) {
  attempt([&] {
    repairCrcs(file);
    const formats::Npz archive("x.npz", view(file));
    for (const std::string &name : archive.names())
      attempt([&] { readValues(archive.get(name)); });
    readAsSteps("x.npz", file);
    readAsEvents("x.npz", file);
  });
}

} // namespace snncc::fuzz
