#include "runtime/formats/npy/Npz.h"
#include "runtime/support/Bytes.h"
#include "tests/unit/Files.h"

#include <zlib.h>

#include <algorithm>
#include <optional>

namespace snncc::test {
namespace {

struct ZipStyle {
  bool deflated = false;
  bool zip64 = false;
  std::optional<uint64_t> claimedSize;
};

std::string u16(uint16_t value) { return raw<uint16_t>({value}); }
std::string u32(uint32_t value) { return raw<uint32_t>({value}); }
std::string u64(uint64_t value) { return raw<uint64_t>({value}); }
std::string blank(size_t size) { return raw(std::vector<char>(size)); }

const Bytef *bytesOf(const std::string &text) {
  return reinterpret_cast<const Bytef *>(text.data());
}

std::string rawDeflate(const std::string &data) {
  std::vector<Bytef> wrapped(compressBound(data.size()));
  uLongf size = wrapped.size();
  REQUIRE(compress(wrapped.data(), &size, bytesOf(data), data.size()) == Z_OK);
  return raw(wrapped).substr(2, size - 6); // Without zlib's header and checksum.
}

std::string zip(const std::vector<std::pair<std::string, std::string>> &members, ZipStyle style) {
  const auto narrow = [&](uint64_t value) { return u32(style.zip64 ? 0xffffffff : value); };
  std::string body;
  std::string directory;
  for (const auto &[name, contents] : members) {
    const std::string data = style.deflated ? rawDeflate(contents) : contents;
    const uint64_t size = style.claimedSize.value_or(contents.size());
    const std::string extra =
        style.zip64 ? u16(1) + u16(24) + u64(size) + u64(data.size()) + u64(body.size()) : "";
    const std::string fields = u16(45) + blank(2) + u16(style.deflated ? 8 : 0) + blank(4) +
                               u32(crc32(0, bytesOf(contents), contents.size())) +
                               narrow(data.size()) + narrow(size) + u16(name.size()) +
                               u16(extra.size());
    directory.append("PK\1\2" + u16(45)).append(fields).append(blank(10) + narrow(body.size()));
    directory.append(name).append(extra);
    body.append("PK\3\4").append(fields).append(name).append(extra).append(data);
  }
  std::string archive = body + directory;
  if (style.zip64)
    archive += "PK\6\6" + u64(44) + blank(12) + u64(members.size()) + u64(members.size()) +
               u64(directory.size()) + u64(body.size()) + "PK\6\7" + blank(4) +
               u64(archive.size()) + u32(1);
  return archive + "PK\5\6" + blank(4) + u16(members.size()) + u16(members.size()) +
         narrow(directory.size()) + narrow(body.size()) + u16(2) + "hi";
}

formats::Npz open(const std::string &archive) { return {"x.npz", toBytes(archive)}; }

std::string pair() { return npy("<f4", "(2,)", raw<float>({1, 2})); }

TEST_CASE("npz: arrays are found by name, stored or deflated, with or without Zip64") {
  const ZipStyle style{.deflated = GENERATE(false, true), .zip64 = GENERATE(false, true)};
  const std::string large = npy("|u1", "(300000,)", blank(299999) + "\x09");
  const formats::Npz npz = open(zip({{"w.npy", pair()}, {"b.NPY", large}}, style));
  CHECK(npz.names() == std::vector<std::string>{"w", "b"});
  CHECK(npz.contains("b"));
  CHECK(npz.get("w").toDoubles() == std::vector<double>{1, 2});
  CHECK(npz.get("b").toDoubles().back() == 9);
  CHECK_THROWS_WITH(npz.get("v"),
                    "x.npz: error: there is no array 'v'\n  note: the file holds 'w', 'b'");
  CHECK_THROWS_WITH(npz.only(), ContainsSubstring("expected one array, but found 2"));
}

TEST_CASE("npz: one array is read under any name, and outlives its archive") {
  const Folder folder;
  const formats::Array array =
      formats::readArray(folder.write("x.NPZ", zip({{"any.npy", pair()}}, {})));
  CHECK(array.toDoubles() == std::vector<double>{1, 2});
}

TEST_CASE("npz: an empty archive and a repeated name are refused") {
  CHECK_THROWS_WITH(open(zip({}, {})).only(), ContainsSubstring("holds nothing"));
  CHECK_THROWS_WITH(open(zip({{"w.npy", pair()}, {"w.npy", pair()}}, {})),
                    ContainsSubstring("two arrays are named 'w'"));
}

TEST_CASE("npz: no cut or flipped bit changes the values that are read") {
  const ZipStyle style{.deflated = GENERATE(false, true), .zip64 = GENERATE(false, true)};
  const std::string whole = zip({{"w.npy", pair()}}, style);
  for (size_t size = 0; size < whole.size(); ++size)
    REQUIRE_THROWS_AS(open(whole.substr(0, size)), Error);
  for (size_t bit = 0; bit < whole.size() * 8; ++bit) {
    std::string flipped = whole;
    flipped[bit / 8] ^= 1 << bit % 8;
    try {
      const std::vector<double> values = open(flipped).get("w").toDoubles();
      REQUIRE(values == std::vector<double>{1, 2});
    } catch (const Error &error) {
      REQUIRE_THAT(error.what(), StartsWith("x.npz: error: "));
    }
  }
}

TEST_CASE("npz: no flipped bit hides an array") {
  // The second entry takes 64 bytes, which one bit can add to the length of a comment.
  const std::string whole = zip({{"w.npy", pair()}, {"fourteen-bytes.npy", pair()}}, {});
  for (size_t bit = 0; bit < whole.size() * 8; ++bit) {
    std::string flipped = whole;
    flipped[bit / 8] ^= 1 << bit % 8;
    try {
      const size_t count = open(flipped).names().size();
      REQUIRE(count == 2);
    } catch (const Error &error) {
      REQUIRE(error.subject() == "x.npz");
    }
  }
}

TEST_CASE("npz: claimed sizes are checked before they are trusted") {
  const ZipStyle boastful{.deflated = true, .zip64 = true, .claimedSize = uint64_t{1} << 40};
  CHECK_THROWS_WITH(open(zip({{"w.npy", pair()}}, boastful)).only(),
                    ContainsSubstring("cannot inflate to 1099511627776"));
  CHECK_THROWS_WITH(open(zip({{"w.npy", pair() + blank(1 << 20)}}, {.deflated = true})).only(),
                    StartsWith("x.npz: error: array 'w': the data is too long"));
}

TEST_CASE("npz: padding and an archiver's own entries are passed over") {
  const ZipStyle style{.zip64 = GENERATE(false, true)};
  const std::string archive = zip(
      {{"d/", ""}, {"d/.DS_Store", "?"}, {"d/w.npy", pair()}, {"__MACOSX/d/._w.npy", "?"}}, style);
  CHECK(open(archive + blank(300)).only().toDoubles() == std::vector<double>{1, 2});
}

TEST_CASE("npz: of two archives that were joined, the first is not read in place of the last") {
  const ZipStyle style{.zip64 = GENERATE(false, true)};
  const std::string other = npy("<f4", "(2,)", raw<float>({3, 4}));
  CHECK_THROWS_WITH(open(zip({{"w.npy", pair()}}, style) + zip({{"w.npy", other}}, style)),
                    ContainsSubstring("joined"));
}

TEST_CASE("npz: a large array has its shape at once, and is checked when it is read") {
  const ZipStyle style{.deflated = GENERATE(false, true)};
  std::string archive = zip({{"w.npy", npy("|u1", "(300000,)", blank(300000))}}, style);
  archive[archive.rfind("PK\1\2") + 16] ^= 1; // The CRC.
  const formats::Array array = open(archive).only();
  CHECK(array.shape() == Shape{300000});
  CHECK_THROWS_WITH(array.data(), ContainsSubstring("CRC"));
  CHECK_THROWS_WITH(array.toDoubles(), ContainsSubstring("CRC"));
}

} // namespace
} // namespace snncc::test
