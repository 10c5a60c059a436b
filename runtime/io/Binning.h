// What a user says of how the events of a sensor become the steps of a model's input.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace snncc::io {

/// Each is the number of nanoseconds that it lasts.
enum class TimeUnit : int64_t {
  Nanosecond = 1,
  Microsecond = 1'000,
  Millisecond = 1'000'000,
  Second = 1'000'000'000,
};

/// The time at which a sample's first step begins.
struct TimeOrigin {
  bool isFirstEvent = false;
  int64_t microseconds = 0;

  bool operator==(const TimeOrigin &) const = default;
};

/// How an input of one plane takes events of two polarities.
enum class Polarity { Merge, Signed };

/// The keys of `--binning`. Zero, or nothing, stands for a key that is left out.
struct Binning {
  /// These keep the products of the binning's formula within 64 bits.
  static constexpr int64_t kLongestStep = 1'000'000'000'000'000;
  static constexpr int64_t kLargestCount = INT32_MAX;
  static constexpr int64_t kFarthestOrigin = INT64_MAX / 1000;

  static constexpr std::string_view kExample = "step=0.001,steps=300,channels=34x34,clip=1";

  /// Reads text such as the example. Its errors name `source`.
  static Binning parse(std::string_view text, std::string_view source = "--binning");

  /// What `parse` reads back.
  std::string text() const;
  /// What that text has for one key, which is empty if the key is left out.
  std::string valueOf(std::string_view key) const;

  /// With each key that `other` gives in place of this one's.
  Binning overriddenBy(const Binning &other) const;

  /// With the origin and the unit of `other` where this has none. Those describe the sensor that a
  /// program is deployed with, so new weights need not repeat them.
  Binning withClockOf(const Binning &other) const {
    return Binning{.origin = other.origin, .unit = other.unit}.overriddenBy(*this);
  }

  TimeUnit timeUnit() const { return unit.value_or(TimeUnit::Microsecond); }
  /// If so, the user has vouched for the times, and unlikely ones are taken as they are.
  bool statesTimes() const { return origin && unit; }

  bool operator==(const Binning &) const = default;

  /// The one key that binning cannot do without.
  int64_t stepNanoseconds = 0;
  /// Of a sample. Default: those of the file's longest sample.
  int64_t steps = 0;
  /// Of the sensor; `channels=700` has no height. Default: those of the model's input.
  int64_t width = 0;
  int64_t height = 0;
  /// Default: the largest count that the model's input holds.
  int64_t clip = 0;
  /// Default: zero.
  std::optional<TimeOrigin> origin;
  /// Default: microseconds.
  std::optional<TimeUnit> unit;
  /// Default: merged, but a real input then takes only one polarity.
  std::optional<Polarity> polarity;
};

} // namespace snncc::io
