// A binning says how the events of a sensor become the steps of a model's input.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace snncc::formats {

/// Each unit's value is its length in nanoseconds.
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

/// The rectangle of a sensor that is kept, in pixels.
struct Crop {
  int64_t width = 0;
  int64_t height = 0;
  int64_t left = 0;
  int64_t top = 0;

  bool isValid() const;
  bool operator==(const Crop &) const = default;
};

/// The keys of `--binning`. Zero, or nothing, stands for a key that is left out.
struct Binning {
  /// These keep the products of the binning's formula within 64 bits.
  static constexpr int64_t kLongestStep = 1'000'000'000'000'000;
  static constexpr int64_t kLargestCount = INT32_MAX;
  static constexpr int64_t kFarthestOrigin = INT64_MAX / 1000;

  static constexpr std::string_view kExample = "step=0.001,steps=300,channels=34x34,clip=1";

  /// Parses text such as kExample. Its errors name `source`.
  static Binning parse(std::string_view text, std::string_view source = "--binning");

  /// Returns text that `parse` reads back.
  std::string text() const;
  /// Returns one key's value as text, which is empty if the key is left out.
  std::string valueOf(std::string_view key) const;

  /// Returns a copy in which each key that `other` gives replaces this one's.
  Binning overriddenBy(const Binning &other) const;

  /// Returns a copy that takes a missing origin or unit from `other`. Those describe the sensor
  /// that a program is deployed with, so new weights need not repeat them.
  Binning withClockOf(const Binning &other) const {
    return Binning{.origin = other.origin, .unit = other.unit}.overriddenBy(*this);
  }

  TimeUnit timeUnit() const { return unit.value_or(TimeUnit::Microsecond); }
  /// A user who gives both keys has vouched for the times, so unlikely ones are accepted.
  bool statesTimes() const { return origin && unit; }

  bool operator==(const Binning &) const = default;

  /// The step is the only key that is required.
  int64_t stepNanoseconds = 0;
  /// The length of a sample defaults to that of the file's longest sample.
  int64_t steps = 0;
  /// The sensor's size defaults to that of the model's input. `channels=700` has no height.
  int64_t width = 0;
  int64_t height = 0;
  /// The clip defaults to the largest count that the model's input holds.
  int64_t clip = 0;
  /// The origin defaults to zero, and the unit to microseconds.
  std::optional<TimeOrigin> origin;
  std::optional<TimeUnit> unit;
  /// Polarities are merged by default, but a real input then accepts only one of them.
  std::optional<Polarity> polarity;
  /// The crop is scaled to the model's input as if it were the sensor.
  std::optional<Crop> crop;
};

} // namespace snncc::formats
