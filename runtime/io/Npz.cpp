#include "runtime/io/Npz.h"

#include "runtime/io/Text.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <limits>
#include <new>

namespace snncc::io {
namespace {

constexpr std::string_view kMemberExtension = ".npy";

/// The deflate format cannot compress by more.
constexpr uint64_t kLargestDeflateRatio = 1032;

Error damaged(const Origin &origin, std::string_view detail) {
  return origin.error(concat("the data is damaged: ", detail), "copy or save the file again");
}

class Inflater {
public:
  Inflater(const Origin &origin, std::span<const uint8_t> input)
      : origin(origin), inputEnd(input.data() + input.size()) {
    stream.next_in = input.data();
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
      throw std::bad_alloc();
  }
  Inflater(const Inflater &) = delete;
  ~Inflater() { inflateEnd(&stream); }

  void fill(std::span<uint8_t> out) {
    constexpr ptrdiff_t kLongestPiece = std::numeric_limits<uInt>::max();
    const uint8_t *outEnd = out.data() + out.size();
    stream.next_out = out.data();
    for (int status = Z_OK; status == Z_OK && stream.next_out != outEnd;) {
      stream.avail_in = std::min(inputEnd - stream.next_in, kLongestPiece);
      stream.avail_out = std::min(outEnd - stream.next_out, kLongestPiece);
      status = inflate(&stream, Z_NO_FLUSH);
    }
    if (stream.next_out != outEnd)
      throw damaged(origin, "it cannot be inflated");
  }

private:
  const Origin &origin;
  z_stream stream{};
  const uint8_t *inputEnd;
};

void checkClaims(const Origin &origin, const ZipMember &member) {
  if (member.isEncrypted)
    throw origin.error("the data is encrypted", "save it with numpy.savez");
  if (member.method != ZipMember::kStored && member.method != ZipMember::kDeflated)
    throw origin.error(concat("zip compression method ", member.method, " cannot be read"),
                       "save it with numpy.savez or numpy.savez_compressed");
  const size_t stored = member.data.span.size();
  if (member.method == ZipMember::kStored && member.size != stored)
    throw damaged(origin, concat("it claims ", member.size, " bytes of ", stored));
  if (member.size / kLargestDeflateRatio > stored)
    throw damaged(origin, concat(stored, " bytes cannot inflate to ", member.size));
}

Bytes inflateMember(const Origin &origin, const ZipMember &member) {
  const std::shared_ptr<uint8_t[]> memory(
      member.size <= mostBytesInMemory() ? new (std::nothrow) uint8_t[member.size] : nullptr);
  if (!memory)
    throw origin.error(concat("there is no memory to inflate ", member.size, " bytes into"),
                       "save it with numpy.save or numpy.savez, whose files are read in place");

  Inflater inflater(origin, member.data.span);
  const std::span out(memory.get(), member.size);
  Bytes contents{out, memory};
  const size_t head = std::min(out.size(), kLongestNpyHeader);
  inflater.fill(out.first(head));
  // The header must bear the claimed size out before the bulk of the memory is touched.
  parseNpyContents(origin, contents);
  inflater.fill(out.subspan(head));
  return contents;
}

NpyContents extract(const Origin &origin, const ZipMember &member) {
  checkClaims(origin, member);
  const Bytes contents =
      member.method == ZipMember::kStored ? member.data : inflateMember(origin, member);
  if (crc32_z(0, contents.span.data(), contents.span.size()) != member.crc)
    throw damaged(origin, "its CRC does not match");
  return parseNpyContents(origin, contents);
}

} // namespace

Npz::Npz(std::string path, const Bytes &contents) : path(std::move(path)) {
  if (!contents.text().starts_with(kZipMagic))
    throw Error(this->path, "this is not a .npz file", "write it with numpy.savez");
  members = listZipMembers(this->path, contents);
  for (ZipMember &member : members)
    if (hasExtension(member.name, kMemberExtension))
      member.name.resize(member.name.size() - kMemberExtension.size());

  std::vector<std::string> sorted = names();
  std::ranges::sort(sorted);
  if (const auto twin = std::ranges::adjacent_find(sorted); twin != sorted.end())
    throw Error(this->path, concat("two arrays are named ", quote(*twin)));
}

std::vector<std::string> Npz::names() const {
  std::vector<std::string> result;
  result.reserve(members.size());
  for (const ZipMember &member : members)
    result.push_back(member.name);
  return result;
}

Array Npz::get(std::string_view name) const {
  return extract({path, std::string(name)}, require(name)).numbers();
}

std::optional<Shape> Npz::shapeOf(std::string_view name) const {
  const ZipMember &member = require(name);
  const Origin origin(path, member.name);
  checkClaims(origin, member);
  if (member.method == ZipMember::kStored)
    return parseNpyShape(origin, member.data.text());
  std::vector<uint8_t> head(std::min(member.size, kLongestNpyHeader));
  Inflater(origin, member.data.span).fill(head);
  return parseNpyShape(origin, Bytes{head, nullptr}.text());
}

NpyContents Npz::onlyContents() const {
  if (members.size() != 1)
    throw Error(path, concat("expected one array, but found ", members.size()),
                concat(describeContents(), "; save the one to use in a file of its own"));
  return extract({path, members.front().name}, members.front());
}

const ZipMember *Npz::find(std::string_view name) const {
  const auto found = std::ranges::find(members, name, &ZipMember::name);
  return found == members.end() ? nullptr : &*found;
}

const ZipMember &Npz::require(std::string_view name) const {
  const ZipMember *member = find(name);
  if (!member)
    throw Error(path, concat("there is no array ", quote(name)), describeContents());
  return *member;
}

std::string Npz::describeContents() const {
  constexpr size_t kMostListed = 20;
  std::string list;
  for (size_t i = 0; i < std::min(members.size(), kMostListed); ++i)
    appendItem(list, quote(members[i].name));
  if (members.size() > kMostListed)
    list += concat(" and ", members.size() - kMostListed, " more");
  return concat("the file holds ", list.empty() ? "nothing" : list);
}

Array readArray(const std::string &path) {
  const Bytes contents = mapFile(path);
  if (contents.text().starts_with(kZipMagic))
    return Npz(path, contents).only();
  if (!contents.text().starts_with(kNpyMagic.front()))
    throw Error(path, "this is not a .npy or .npz file", "write it with numpy.save");
  return parseNpy({path}, contents);
}

} // namespace snncc::io
