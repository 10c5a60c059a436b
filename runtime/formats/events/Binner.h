// Finds the step and the channel of an event.
#pragma once

#include "runtime/formats/array/Port.h"
#include "runtime/formats/events/Ticks.h"

#include <algorithm>

namespace snncc::formats {

struct Event {
  /// The time is in ticks (see Ticks.h), as the sensor's clock gave it.
  int64_t t = 0;
  int64_t x = 0;
  int64_t y = 0;
  int64_t p = 0;
};

/// Divides exactly, but by multiplying: two divisions would be most of an event's cost.
class Divisor {
public:
  explicit Divisor(int64_t value = 1)
      : value(value), inverse(UINT64_MAX / std::max<int64_t>(value, 1)) {}

  /// The number must not be negative.
  int64_t divide(int64_t number) const {
    // The inverse is rounded down, so this is at most one too small.
    const auto estimate = static_cast<int64_t>(static_cast<__uint128_t>(number) * inverse >> 64);
    return estimate + (number - estimate * value >= value ? 1 : 0);
  }

  int64_t get() const { return value; }

private:
  int64_t value;
  uint64_t inverse;
};

/// A binner applies a binning to a model's input. Mapping an event allocates nothing.
class Binner {
public:
  /// Throws, and names `source`, if the binning has no step or does not fit the port.
  Binner(const Binning &binning, const Port &port, std::string_view source = "--binning");

  const Binning &binning() const { return keys; }
  bool countsMicroseconds() const { return tickNanoseconds > 1; }

  /// Returns the origin in ticks, or nothing if the first event is the origin.
  std::optional<int64_t> fixedOrigin() const;

  /// `ticks` count from the origin, and are not negative. The result saturates at INT64_MAX.
  int64_t stepOf(int64_t ticks) const {
    constexpr int64_t kLatest = INT64_MAX / 1000;
    if (ticks <= kLatest || !countsMicroseconds())
      return step.divide(ticks * tickNanoseconds);
    const int64_t whole = step.divide(ticks);
    return whole < kLatest ? whole * 1000 + step.divide(ticks % step.get() * 1000) : INT64_MAX;
  }

  bool admits(const Event &event) const {
    return columns.holds(event.x) && rows.holds(event.y) && planeOf(event.p) < planes;
  }

  /// These give the cause and the note of an error about an event that lies off the sensor.
  std::string explainRefusal(const Event &event) const;
  static constexpr std::string_view kCheckChannels =
      "check the events, and that --binning gives the sensor's channels";

  /// Returns the position of an admitted event in the flat input of one step.
  [[gnu::always_inline]] int64_t channelOf(const Event &event) const {
    if (!hasRows() && !hasPolarities())
      return columns.scale(event.x);
    return (planeOf(event.p) * rows.inputs + rows.scale(event.y)) * columns.inputs +
           columns.scale(event.x);
  }

  /// The largest count of a channel in a step. Signed counts go as far below zero.
  int64_t clip() const { return largestCount; }
  /// Signed counts are clipped once they are complete, so that the order of their events does not
  /// matter. This returns the number of events that it cuts off.
  int64_t clipSigned(std::span<float> counts) const;
  bool isSigned() const { return keys.polarity == Polarity::Signed; }
  /// If this holds, all events must have one polarity, since they could be merged or signed.
  bool lacksPolarityKey() const { return isRealPlane && !keys.polarity; }

  /// Whether the channel depends on `y`, and on `p`.
  bool hasRows() const { return rows.sensor.get() > 1; }
  bool hasPolarities() const { return planes > 1; }

private:
  struct Axis {
    int64_t inputs = 1;
    Divisor sensor;

    bool holds(int64_t position) const {
      return static_cast<uint64_t>(position) < static_cast<uint64_t>(sensor.get());
    }
    int64_t scale(int64_t position) const {
      return inputs == sensor.get() ? position : sensor.divide(position * inputs);
    }
  };

  /// A single plane takes every polarity. Otherwise -1 is 0, as sensors write "off" either way.
  int64_t planeOf(int64_t p) const { return planes == 1 || p == -1 ? 0 : p < 0 ? planes : p; }

  bool fitAxes(const Binning &binning, Shape shape);
  void checkPolarityKey(std::string_view source) const;

  Binning keys;
  Divisor step;
  int64_t tickNanoseconds;
  int64_t largestCount;
  bool isRealPlane = false;
  int64_t planes = 1;
  Axis rows;
  Axis columns;
};

} // namespace snncc::formats
