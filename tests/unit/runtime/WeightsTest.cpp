#include "runtime/model/Weights.h"
#include "runtime/device/Program.h"
#include "tests/unit/Files.h"
#include "tests/unit/runtime/ToyProgram.h"

namespace snncc::test {
namespace {

runtime::Weights verify(const std::string &contents) {
  return runtime::verifyWeights("toy.snnw", toBytes(contents),
                                runtime::linkedProgram().descriptor());
}

TEST_CASE("weights: a sound file gives its arrays") {
  const ToyWeights toy;
  const runtime::Weights weights = verify(toy.serialize());
  REQUIRE(weights.arrays.size() == 1);
  const runtime::PrepareArgument arrays(weights.arrays);
  const auto *values = static_cast<const float *>(arrays.data()[0]);
  CHECK(std::vector(values, values + toy.values.size()) == toy.values);
}

TEST_CASE("weights: an array is found among others, and its repeats are written out") {
  const runtime::Weights weights =
      verify(ToyWeights{.values = {1, 2}, .repeats = 3, .keys = {"9.leak", "0.1"}}.serialize());
  REQUIRE(weights.arrays.size() == 1);
  const runtime::PrepareArgument arrays(weights.arrays);
  const auto *values = static_cast<const float *>(arrays.data()[0]);
  CHECK(std::vector(values, values + 6) == std::vector<float>{1, 1, 1, 2, 2, 2});
}

TEST_CASE("weights: an array without its zeros is given in either form") {
  const runtime::Weights weights =
      verify(ToyWeights{.values = {7, 8}, .positions = {{1, 5}}}.serialize());
  const runtime::PrepareArgument whole(weights.arrays);
  const auto *values = static_cast<const float *>(whole.data()[0]);
  CHECK(std::vector(values, values + 6) == std::vector<float>{0, 7, 0, 0, 0, 8});

  const runtime::Weights dense = verify(ToyWeights{.values = {0, 7, 0, 0, 0, 8}}.serialize());
  for (const runtime::Weights *stored : {&weights, &dense}) {
    const runtime::PrepareArgument listed(stored->arrays, std::array<uint32_t, 1>{0});
    const auto &[count, positions, nonzeros] =
        *static_cast<const abi::Nonzeros *>(listed.data()[0]);
    CHECK(std::vector(positions, positions + count) == std::vector<uint32_t>{1, 5});
    CHECK(static_cast<const float *>(nonzeros)[1] == 8);
  }
}

TEST_CASE("weights: positions must ascend within the array, and match the values") {
  using Positions = std::vector<uint32_t>;
  for (const Positions &positions : {Positions{1, 6}, {5, 1}, {1, 1}, {1}, {0, UINT32_MAX}})
    CHECK_THROWS_WITH(verify(ToyWeights{.values = {7, 8}, .positions = positions}.serialize()),
                      ContainsSubstring("misshapen"));
}

TEST_CASE("weights: any flipped bit, cut or added byte is refused") {
  const std::string whole = ToyWeights().serialize();
  const auto namesTheFile = StartsWith("toy.snnw: error: ");
  for (size_t bit = 0; bit < whole.size() * 8; ++bit) {
    std::string flipped = whole;
    flipped[bit / 8] ^= 1 << bit % 8;
    REQUIRE_THROWS_WITH(verify(flipped), namesTheFile);
  }
  for (size_t size = 0; size < whole.size(); ++size)
    REQUIRE_THROWS_WITH(verify(whole.substr(0, size)), namesTheFile);
  CHECK_THROWS_WITH(verify(whole + '\0'), ContainsSubstring("checksum"));
}

TEST_CASE("weights: a whole file that does not fit is refused by its cause") {
  const auto [weights, cause] = GENERATE(table<ToyWeights, std::string>({
      {{.formatVersion = 3}, "file has format version 3, which is newer"},
      {{.formatVersion = 1, .signature = 1}, "snncc upgrade MODEL.mlir toy.snnw -o NEW.snnw"},
      {{.formatVersion = 0}, "no format version"},
      {{.signature = 1, .modelName = "shd"}, "another model: a 'shd' with a different structure"},
      {{.signature = 1}, "another model: a 'toy' with a different structure"},
      {{.keys = {"1.1"}}, "has no array with the key '0.1'"},
      {{.repeats = 0}, "'w' has 0 bytes"},
      {{.repeats = (uint64_t{1} << 61) + 1}, "'w' is misshapen"},
      {{.type = abi::ElementType::Int32}, "'w' has 24 bytes of Int32"},
      {{.values = {1}}, "'w' has 4 bytes of Float32, but the program takes 24"},
  }));
  CHECK_THROWS_WITH(verify(weights.serialize()), ContainsSubstring(cause));
}

TEST_CASE("weights: a file of parameters is not taken for one") {
  CHECK_THROWS_WITH(verify(npy("|u1", "(1,)", "a")), ContainsSubstring("not a weight file"));
}

} // namespace
} // namespace snncc::test
