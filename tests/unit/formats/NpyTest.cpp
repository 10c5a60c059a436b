#include "runtime/formats/npy/Npy.h"
#include "runtime/formats/npy/Npz.h"
#include "runtime/formats/npy/Writers.h"
#include "runtime/support/Text.h"
#include "tests/unit/Files.h"

#include <unistd.h>

#include <array>
#include <cmath>

namespace snncc::test {
namespace {

using Doubles = std::vector<double>;

formats::Array parse(const std::string &contents) {
  return formats::parseNpy({"x.npy"}, toBytes(contents));
}

template <typename T> void checkBothByteOrders(const std::string &code, std::vector<T> values) {
  CAPTURE(code);
  const Doubles expected(values.begin(), values.end());
  std::string data = raw(values);
  CHECK(parse(npy("<" + code, "(2,)", data)).toDoubles() == expected);
  for (auto element = data.begin(); element != data.end(); element += sizeof(T))
    std::reverse(element, element + sizeof(T));
  CHECK(parse(npy(">" + code, "(2,)", data)).toDoubles() == expected);
}

TEST_CASE("npy: every numeric dtype is read in both byte orders") {
  checkBothByteOrders<int8_t>("i1", {-128, 127});
  checkBothByteOrders<int16_t>("i2", {-300, 2});
  checkBothByteOrders<int32_t>("i4", {-70000, 2});
  checkBothByteOrders<int64_t>("i8", {-5'000'000'000, 2});
  checkBothByteOrders<uint8_t>("u1", {255, 2});
  checkBothByteOrders<uint16_t>("u2", {65534, 2});
  checkBothByteOrders<uint32_t>("u4", {4'000'000'000, 2});
  checkBothByteOrders<uint64_t>("u8", {uint64_t{1} << 63, 2});
  checkBothByteOrders<float>("f4", {0.1F, -2});
  checkBothByteOrders<double>("f8", {0.1, -1e300});
  CHECK(parse(npy("|b1", "(3,)", raw<char>({0, 1, 7}))).toDoubles() == Doubles{0, 1, 1});
  CHECK(parse(npy(">f2", "(1,)", raw<char>({0x3e, 0}))).toDoubles() == Doubles{1.5});
}

TEST_CASE("npy: float16 and bfloat16 widen exactly") {
  for (int bits = 0; bits < 0x7c00; ++bits) {
    const int exponent = bits >> 10;
    const double value =
        std::ldexp((bits & 1023) + (exponent ? 1024 : 0), std::max(exponent, 1) - 25);
    REQUIRE(formats::halfToFloat(bits) == value);
    REQUIRE(formats::halfToFloat(bits | 0x8000) == -value);
  }
  CHECK(formats::halfToFloat(0xfc00) == -INFINITY);
  CHECK(std::isnan(formats::halfToFloat(0x7e00)));
  const formats::Array wrapped({"x"}, toBytes(raw<uint16_t>({0xbfc0})), formats::DType::BFloat16,
                               {});
  CHECK(wrapped.toDoubles() == Doubles{-1.5});
}

TEST_CASE("npy: Fortran order is read in C order, in every version") {
  const int version = GENERATE(1, 2, 3);
  const formats::Array array =
      parse(npy("<i2", "(2, 3, 2)", raw<int16_t>({0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}),
                {.fortranOrder = true, .version = version}));
  CHECK(array.shape() == Shape{2, 3, 2});
  CHECK(array.toDoubles() == Doubles{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
}

TEST_CASE("npy: a long transposed array is read") {
  std::vector<int16_t> stored(200);
  Doubles expected(200);
  for (int index = 0; index < 200; ++index)
    expected[index] = stored[index % 2 * 100 + index / 2] = index;
  CHECK(parse(npy("<i2", "(100, 2)", raw(stored), {.fortranOrder = true})).toDoubles() == expected);
}

TEST_CASE("npy: scalars, empty arrays and other writers' headers are read") {
  CHECK(parse(npy("|u1", "()", "\x05")).toDoubles() == Doubles{5});
  CHECK(parse(npy("<f4", "(3, 0)", "")).toDoubles().empty());
  CHECK(
      parse(npyWithHeader(R"({"shape":(1,2),"fortran_order":False,"descr":"u1"})", "ab")).shape() ==
      Shape{1, 2});
}

TEST_CASE("npy: fields may have titles, quotes in their names and units of time") {
  const std::string header = R"({'descr': [('"a\'', '<M8[ms]'), (('Time', 't'), '|u1')], )"
                             "'fortran_order': False, 'shape': (1,)}";
  const std::vector<formats::NpyField> fields =
      formats::parseNpyContents({"x.npy"}, toBytes(npyWithHeader(header, "123456789"))).fields;
  REQUIRE(fields.size() == 2);
  CHECK(!fields[0].dtype);
  CHECK(fields[1].name == "t");
  CHECK(fields[1].offset == 8);
}

TEST_CASE("npy: what is not an array of numbers is refused by its cause") {
  const auto [contents, cause] = GENERATE(table<std::string, std::string>({
      {npy("|O", "(1,)", "pickle"), "object arrays"},
      {npy("<c8", "(1,)", "12345678"), "complex arrays"},
      {npy("<U1", "(1,)", "1234"), "dtype '<U1'"},
      {npy("é\xe9\x1b\xc2\x9b\xed\xa0\x80.", "(1,)", ""), "dtype 'é???????.'"},
      {npy(std::string(79, 'a') + "éé", "(1,)", ""), "aé...'"},
      {npyWithHeader("{'descr': [('t', '|u1')], 'fortran_order': False, 'shape': (1,)}", "a"),
       "structured arrays"},
      {npyWithHeader("{'descr': '|u1', 'shape': ()}", "a"), "must give"},
      {npyWithHeader("{'descr': '|u1", "a"), "header is damaged"},
      {npy("|u1", "(-1,)", ""), "negative"},
      {npy("<f8", "(4294967296, 4294967296)", ""), "too large"},
      {npy("<f8", "(0, 4294967296, 4294967296)", ""), "too large"},
      {npy("|u1", "(99999999999999999999,)", ""), "too large"},
      {npy("|u1", "(1000000, 1000000)", "a"), "cut short"},
      {npy("|u1", "(1,)", "ab"), "too long"},
      {npy("|u1", "(1,)", "a", {.version = 4}), "version 4.0"},
      {"1,2,3\n", "not in .npy format"},
  }));
  CHECK_THROWS_WITH(parse(contents), StartsWith("x.npy: error: ") && ContainsSubstring(cause));
}

TEST_CASE("npy: a file cut anywhere is refused") {
  const std::string whole = npy("<f4", "(2,)", raw<float>({1, 2}));
  for (size_t size = 0; size < whole.size(); ++size)
    CHECK_THROWS_WITH(parse(whole.substr(0, size)), ContainsSubstring("cut short"));
}

TEST_CASE("npy: the writer takes pieces in any order, and writes as NumPy does") {
  const Folder folder;
  formats::ResultFile writer(folder.path("a.npy"), {formats::ValueKind::Real, {2}}, 2, {});
  writer.writeReadouts(1, std::array{3.F, 4.F});
  writer.writeReadouts(0, std::array{1.F, 2.F});
  writer.commit();
  CHECK(folder.read("a.npy") == npy("<f4", "(2, 2)", raw<float>({1, 2, 3, 4})));
  formats::ResultFile single(folder.path("b.npy"), {formats::ValueKind::Real, {1}}, 1, {});
  single.writeReadouts(0, std::array{5.F});
  single.commit();
  CHECK(folder.read("b.npy") == npy("<f4", "(1, 1)", raw<float>({5})));
}

TEST_CASE("files: one that cannot be read is refused by its cause") {
  const Folder folder;
  CHECK_THROWS_WITH(formats::readArray(folder.path("none")),
                    folder.path("none") + ": error: no such file");
  CHECK_THROWS_WITH(formats::readArray(folder.path(".")), ContainsSubstring("a folder"));
  CHECK_THROWS_WITH(formats::readArray(folder.write("a", "")), ContainsSubstring("is empty"));
  CHECK_THROWS_WITH(formats::readArray(folder.write("b", "text")),
                    ContainsSubstring(".npy or .npz"));
}

TEST_CASE("files: a pipe is read") {
  const std::string contents = npy("|u1", "(1,)", "\x07");
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  const FileDescriptor reader(ends[0]);
  REQUIRE(::write(FileDescriptor(ends[1]).get(), contents.data(), contents.size()) > 0);
  CHECK(formats::readArray(fmt::format("/dev/fd/{}", reader.get())).toDoubles() == Doubles{7});
}

TEST_CASE("files: extensions match in any letter case") {
  CHECK(hasExtension("DATA.NpZ", ".npz"));
  CHECK_FALSE(hasExtension("data.npy", ".npz"));
  CHECK_FALSE(hasExtension("z", ".npz"));
}

} // namespace
} // namespace snncc::test
