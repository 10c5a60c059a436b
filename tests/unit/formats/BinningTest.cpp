#include "runtime/formats/events/Binner.h"
#include "tests/unit/Files.h"

#include <cmath>

namespace snncc::test {
namespace {

using formats::Binning;

formats::Binner binner(std::string_view text, Shape shape = {128}) {
  return {Binning::parse(text), {formats::ValueKind::Counts, std::move(shape)}};
}

TEST_CASE("binning: a step is read to the nanosecond") {
  const auto [text, nanoseconds] = GENERATE(table<std::string, int64_t>({
      {"0.00390625", 3'906'250},
      {"1e-3", 1'000'000},
      {".07", 70'000'000},
      {"999999.999999999", 999'999'999'999'999},
      {"0.0033333333333333335", 3'333'333},
      {"0.0009765625", 976'562},
      {"1.5E-9", 2},
  }));
  CHECK(Binning::parse("step=" + text).stepNanoseconds == nanoseconds);
}

TEST_CASE("binning: its text reads back") {
  const std::string text = GENERATE(
      "step=0.00390625,steps=256,channels=700,clip=1", "step=20,channels=34x30", "step=0.000000001",
      "clip=7", "origin=first,unit=ms,polarity=signed", "origin=-5,unit=s", "origin=zero");
  CHECK(Binning::parse(text).text() == text);
}

TEST_CASE("binning: a sensor is overridden whole") {
  CHECK(Binning::parse("step=1,channels=3x4").overriddenBy(Binning::parse("channels=9")).text() ==
        "step=1,channels=9");
}

TEST_CASE("binning: bad text is refused") {
  const std::string text =
      GENERATE("", "step", "step=", "step=0", "step=-1", "step=1e-10", "step=1e7", "step=1ms",
               "step=nan", "step=1e9999", "steps=0", "steps=1.5", "steps=2147483648", "clip=-1",
               "channels=3x", "channels=3x4x2", "step=1,step=1", "step=1,", "rate=1", "origin=last",
               "origin=0.5", "unit=min", "polarity=on");
  CHECK_THROWS_WITH(Binning::parse(text), StartsWith("--binning: error: "));
}

TEST_CASE("binning: no time overflows") {
  const int64_t step = GENERATE(as<int64_t>(), 1, 999, 1000, 3'906'250, Binning::kLongestStep);
  const int64_t t = GENERATE(as<int64_t>(), 0, 3906, 3907, INT64_MAX / 1000 + 1, INT64_MAX - 999);
  const formats::Binner fitted({.stepNanoseconds = step}, {formats::ValueKind::Spikes, {1}});
  const auto exact = std::min<__int128>(__int128{t} * 1000 / step, INT64_MAX);
  CHECK(fitted.stepOf(t) == static_cast<int64_t>(exact));
}

TEST_CASE("binning: a time is the decimal that it prints as") {
  using formats::DType, formats::TimeUnit;
  for (int64_t milliseconds = 0; milliseconds < 100'000; milliseconds += 7) {
    const double seconds = static_cast<double>(milliseconds) / 1000;
    const int64_t ticks = milliseconds * 1'000'000;
    REQUIRE(formats::ticksOf(static_cast<float>(seconds), DType::Float32, TimeUnit::Second) ==
            ticks);
    REQUIRE(formats::ticksOf(-seconds, DType::Float64, TimeUnit::Second) == -ticks);
    REQUIRE(formats::ticksOf(1.7e9 + seconds, DType::Float64, TimeUnit::Second) ==
            1'700'000'000'000'000'000 + ticks);
  }
  CHECK(formats::ticksOf(0.0000015, DType::Float64, TimeUnit::Millisecond) == 2);
  CHECK_FALSE(formats::ticksOf(1e10, DType::Float64, TimeUnit::Second));
  CHECK_FALSE(formats::ticksOf(std::nan(""), DType::Float64, TimeUnit::Second));
}

TEST_CASE("binning: a 32-bit clock is unwrapped, and one wild time moves no other") {
  using Times = std::vector<int64_t>;
  constexpr int64_t kWrap = int64_t{1} << 32;
  auto [times, unwrapped] = GENERATE_COPY(table<Times, Times>({
      {{kWrap - 5, 3, kWrap - 2, 9}, {kWrap - 5, kWrap + 3, kWrap - 2, kWrap + 9}},
      {{kWrap - 5, 3, 4, kWrap - 2, 9}, {kWrap - 5, kWrap + 3, kWrap + 4, kWrap - 2, kWrap + 9}},
      {{INT32_MAX, INT32_MIN, -1, 0}, {INT32_MAX, kWrap / 2, kWrap - 1, kWrap}},
      {{5, kWrap - 1, 6}, {5, kWrap - 1, 6}},
      {{3'000'000'000, 0, 3'000'000'001}, {3'000'000'000, kWrap, 3'000'000'001}},
      {{kWrap + 5, 0, kWrap + 6}, {kWrap + 5, 0, kWrap + 6}},
      {{5, 3'000'000'000, 3'000'000'001, 7}, {5, 3'000'000'000, 3'000'000'001, kWrap + 7}},
  }));
  formats::ClockWraps clock;
  for (int64_t &time : times)
    time = clock.unwrap(time);
  CHECK(times == unwrapped);
}

TEST_CASE("binning: a ratio is exact on both sides of each whole result") {
  const int64_t numerator = GENERATE(as<int64_t>(), 1, 128, 1000, Binning::kLargestCount);
  const int64_t denominator =
      GENERATE(as<int64_t>(), 1, 2, 3, 700, 1 << 20, 3'906'250, Binning::kLongestStep);
  const formats::Ratio ratio(numerator, denominator);
  const auto byDivision = [&](__int128_t number) {
    return static_cast<int64_t>(std::min<__int128_t>(number * numerator / denominator, INT64_MAX));
  };
  for (int64_t near = INT64_MAX; near > 0; near -= near / 3 + 1) {
    const __int128_t result = byDivision(near);
    const auto first = static_cast<int64_t>((result * denominator + numerator - 1) / numerator);
    for (const int64_t number : {near, first, std::max<int64_t>(first - 1, 0)})
      CHECK(ratio.of(number) == byDivision(number));
  }
}

TEST_CASE("binning: channels follow the shape of the input") {
  CHECK(binner("step=1,channels=700").channelOf({.x = 699, .p = 5}) == 127);
  CHECK(binner("step=1,channels=700", {1, 128}).channelOf({.x = 6, .p = 1}) == 1);
  CHECK(binner("step=1,channels=700", {2, 128}).channelOf({.x = 6, .p = 1}) == 129);
  CHECK(binner("step=1", {2, 3, 4}).channelOf({.x = 1, .y = 2, .p = 1}) == 21);
  CHECK_FALSE(binner("step=1").admits({.y = 1}));
  CHECK_THROWS_WITH(binner("step=1,channels=34", {2, 34, 34}), ContainsSubstring("does not fit"));
  CHECK_THROWS_WITH(binner("step=1", {2, 2, 3, 4}), ContainsSubstring("does not fit"));
  CHECK_THROWS_WITH(binner("step=1,clip=256"), ContainsSubstring("--input real"));
}

} // namespace
} // namespace snncc::test
