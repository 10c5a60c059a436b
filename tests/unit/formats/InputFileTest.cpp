#include "runtime/formats/input/InputFile.h"
#include "tests/unit/Files.h"

#include <cmath>

namespace snncc::test {
namespace {

using formats::DType;
using formats::ValueKind;

template <typename T>
formats::Array array(DType dtype, const Shape &shape, const std::vector<T> &values,
                     formats::Storage storage = {}) {
  return {{"x.npy"}, LazyBytes(toBytes(raw(values))), dtype, shape, storage};
}

formats::Array zeros(const Shape &shape) {
  return array(DType::UInt8, shape, std::vector<uint8_t>(elementCount(shape)));
}

TEST_CASE("input: any layout and order gives the same window") {
  const bool timeFirst = GENERATE(false, true);
  const bool fortranOrder = GENERATE(false, true);
  const ValueKind kind = GENERATE(ValueKind::Counts, ValueKind::Real);

  // Each value is its own index in [3 samples][4 steps][2][3].
  const Shape shape = timeFirst ? Shape{4, 3, 2, 3} : Shape{3, 4, 2, 3};
  std::vector<int32_t> values(72);
  for (int index = 0; index < 72; ++index) {
    const int outer = timeFirst ? index / 6 % 4 : index / 24;
    const int inner = timeFirst ? index / 24 : index / 6 % 4;
    values[fortranOrder ? outer + shape[0] * inner + 12 * (index / 3 % 2) + 24 * (index % 3)
                        : (outer * shape[1] + inner) * 6 + index % 6] = index;
  }
  formats::InputFile input(
      array(DType::Int32, shape, values, {.fortranOrder = fortranOrder}), {kind, {2, 3}},
      {.layout = timeFirst ? formats::Layout::TimeFirst : formats::Layout::BatchFirst});
  REQUIRE(input.samples() == 3);
  REQUIRE(input.steps() == 4);
  const formats::InputChunk window = input.read({1, 2}, {2, 2});
  for (int sample = 0; sample < 2; ++sample)
    for (int i = 0; i < 12; ++i)
      CHECK((kind == ValueKind::Real ? window.reals(sample)[i] : window.bytes(sample)[i]) ==
            (1 + sample) * 24 + 12 + i);
}

TEST_CASE("input: what the model takes as it is stored is not copied") {
  const auto [dtype, kind] = GENERATE(table<DType, ValueKind>({{DType::UInt8, ValueKind::Spikes},
                                                               {DType::UInt8, ValueKind::Counts},
                                                               {DType::Bool, ValueKind::Spikes},
                                                               {DType::Float32, ValueKind::Real}}));
  const formats::Array stored =
      array(dtype, {2, 3, 4}, std::vector<char>(24 * formats::sizeOf(dtype)));
  formats::InputFile input(stored, {kind, {4}});
  CHECK(input.read({0, 2}, {1, 2}).bytes(1) == stored.data() + 16 * formats::sizeOf(dtype));
}

TEST_CASE("input: misaligned floats and true bools other than one are converted") {
  const Bytes shifted = toBytes("x" + raw<float>({1.5})).slice(1, 4);
  formats::InputFile reals(formats::Array({"x"}, shifted, DType::Float32, {1, 1}),
                           {ValueKind::Real, {1}});
  const float *value = reals.read({0, 1}, {0, 1}).reals(0);
  CHECK(reinterpret_cast<uintptr_t>(value) % alignof(float) == 0);
  CHECK(*value == 1.5);
  formats::InputFile bools(array<uint8_t>(DType::Bool, {1, 1}, {255}), {ValueKind::Counts, {1}});
  CHECK(*bools.read({0, 1}, {0, 1}).bytes(0) == 1);
}

TEST_CASE("input: packed time has the earliest step in the top bit") {
  formats::InputFile input(
      array<uint8_t>(DType::UInt8, {2, 2}, {0b101, 0b010, 0b10000000, 0b01000000}),
      {ValueKind::Spikes, {2}}, {.packedTime = true});
  CHECK(input.samples() == 1);
  CHECK(input.steps() == 16);
  const uint8_t *steps = input.read({0, 1}, {5, 5}).bytes(0);
  CHECK(std::vector<int>(steps, steps + 10) == std::vector{1, 0, 0, 1, 1, 0, 1, 0, 0, 1});
  CHECK_THROWS_WITH(formats::InputFile(array<float>(DType::Float32, {1, 1}, {0}),
                                       {ValueKind::Spikes, {1}}, {.packedTime = true}),
                    ContainsSubstring("must be uint8"));
}

TEST_CASE("input: a shape that does not fit is explained") {
  const auto [shape, message] = GENERATE(table<Shape, std::string>({
      {{2, 3, 5}, "has shape [2, 3, 5], but the model takes [batch, time, 4]"},
      {{1, 2, 3, 4}, "has shape [1, 2, 3, 4]"},
      {{}, "has shape []"},
      {{4}, "a single step"},
      {{2, 4, 3}, "must be the last axes"},
      {{0, 3, 4}, "no samples"},
      {{2, 0, 4}, "no steps"},
  }));
  CHECK_THROWS_WITH(formats::InputFile(zeros(shape), {ValueKind::Spikes, {4}}),
                    StartsWith("x.npy: error: ") && ContainsSubstring(message));
}

TEST_CASE("input: a value that the kind excludes is named, with the option that admits it") {
  const auto [kind, value, text, cure] =
      GENERATE(table<ValueKind, double, std::string, std::string>({
          {ValueKind::Spikes, 2, "2", "--input counts"},
          {ValueKind::Spikes, 0.5, "0.5", "--input real"},
          {ValueKind::Spikes, NAN, "NaN", "--input real"},
          {ValueKind::Counts, 256, "256", "--input real"},
          {ValueKind::Counts, -1, "-1", "--input real"},
          {ValueKind::Real, 1e300, "1e+300", "float32"},
      }));
  std::vector<double> values(24);
  values[(1 * 3 + 2) * 4 + 3] = value;
  formats::InputFile input(array(DType::Float64, {2, 3, 4}, values), {kind, {4}});
  CHECK_THROWS_WITH(input.read({0, 2}, {0, 3}),
                    StartsWith("x.npy: error: sample 1, step 2, channel 3 holds " + text + ",") &&
                        ContainsSubstring(cure));
}

TEST_CASE("input: integers do not wrap into range") {
  const int64_t value = GENERATE(as<int64_t>(), 256, -256, int64_t{1} << 32);
  formats::InputFile input(array<int64_t>(DType::Int64, {1, 1}, {value}), {ValueKind::Counts, {1}});
  CHECK_THROWS_WITH(input.read({0, 1}, {0, 1}),
                    ContainsSubstring("holds " + std::to_string(value)));
}

TEST_CASE("input: the first bad value is named, whatever the window") {
  formats::InputFile input(array<uint8_t>(DType::UInt8, {2, 2, 1}, {0, 2, 3, 0}),
                           {ValueKind::Spikes, {1}});
  CHECK_THROWS_WITH(input.read({0, 2}, {0, 1}), ContainsSubstring("sample 0, step 1, channel 0"));
}

} // namespace
} // namespace snncc::test
