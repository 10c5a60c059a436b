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

/// Scales whole numbers exactly, but by multiplying: dividing would be most of an event's cost.
class Ratio {
public:
  /// Both must be positive.
  explicit Ratio(int64_t numerator = 1, int64_t denominator = 1);

  /// The number must not be negative. The result is rounded down, and saturates at INT64_MAX.
  int64_t of(int64_t number) const {
    if (number <= largestMultiplied) [[likely]]
      return ofSmall(number);
    const __uint128_t wide = static_cast<uint64_t>(number);
    return static_cast<int64_t>(std::min<__uint128_t>(wide * above / below, INT64_MAX));
  }

  /// This is exact if the number and both terms fit 31 bits.
  int64_t ofSmall(int64_t number) const {
    const __uint128_t wide = static_cast<uint64_t>(number);
    return number * whole + static_cast<int64_t>(wide * fraction >> 64);
  }

  int64_t numerator() const { return above; }
  int64_t denominator() const { return below; }

private:
  int64_t above;
  int64_t below;
  int64_t whole;
  /// This has 64 binary places, and is rounded up.
  uint64_t fraction;
  /// Past this, the fraction's rounding could show, or the product could overflow.
  int64_t largestMultiplied;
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
  int64_t stepOf(int64_t ticks) const { return stepsPerTick.of(ticks); }
  /// Returns the first tick of a step, counted from the origin. It saturates likewise.
  int64_t startOf(int64_t step) const;

  /// Whether the sensor can have made the event.
  bool admits(const Event &event) const {
    return columns.holds(event.x) && rows.holds(event.y) && hasPlaneFor(event.p);
  }
  /// Whether an admitted event lies in the crop. One that does not still tells the time.
  bool keeps(const Event &event) const {
    // Both are found first, since a branch between them would be unpredictable.
    const bool isInColumns = columns.keeps(event.x);
    const bool isInRows = rows.keeps(event.y);
    return isInColumns && isInRows;
  }

  /// These give the cause and the note of an error about an event that lies off the sensor.
  std::string explainRefusal(const Event &event) const;
  static constexpr std::string_view kCheckChannels =
      "check the events, and that --binning gives the sensor's channels";

  /// Returns the position of a kept event in the flat input of one step.
  [[gnu::always_inline]] int64_t channelOf(const Event &event) const {
    if (!hasRows() && !hasPolarities())
      return columns.scale(event.x);
    return (planeOf(event.p) * rows.inputs() + rows.scale(event.y)) * columns.inputs() +
           columns.scale(event.x);
  }

  /// The largest count of a channel in a step. Signed counts go as far below zero.
  int64_t clip() const { return largestCount; }
  /// Counts an event in each of the cells, and returns how many were clipped away. Callers find
  /// many cells first, as counting each at once would make it wait for the one before.
  template <typename T> int64_t count(T *counts, std::span<const int64_t> cells) const {
    const auto largest = static_cast<T>(largestCount);
    int64_t cut = 0;
    for (const int64_t cell : cells) {
      // A branch here would be unpredictable.
      const bool isFull = counts[cell] >= largest;
      counts[cell] += static_cast<T>(!isFull);
      cut += static_cast<int64_t>(isFull);
    }
    return cut;
  }
  /// Signed counts are clipped once they are complete, so that the order of their events does not
  /// matter. This returns the number of events that it cuts off.
  int64_t clipSigned(std::span<float> counts) const;
  bool isSigned() const { return keys.polarity == Polarity::Signed; }
  /// If this holds, all events must have one polarity, since they could be merged or signed.
  bool lacksPolarityKey() const { return isRealPlane && !keys.polarity; }

  /// Whether the channel depends on `y`, and on `p`.
  bool hasRows() const { return rows.first + rows.kept() > 1 || keys.height > 1; }
  bool hasPolarities() const { return planes > 1; }

private:
  struct Axis {
    Ratio inputsPerPixel;
    /// The crop starts at `first` of the sensor's `pixels`.
    int64_t first = 0;
    int64_t pixels = 1;

    int64_t inputs() const { return inputsPerPixel.numerator(); }
    int64_t kept() const { return inputsPerPixel.denominator(); }
    bool holds(int64_t position) const {
      return static_cast<uint64_t>(position) < static_cast<uint64_t>(pixels);
    }
    bool keeps(int64_t position) const {
      return static_cast<uint64_t>(position - first) < static_cast<uint64_t>(kept());
    }
    int64_t scale(int64_t position) const { return inputsPerPixel.ofSmall(position - first); }
  };

  /// A single plane takes every polarity. Otherwise -1 is 0, as sensors write "off" either way.
  bool hasPlaneFor(int64_t p) const { return planes == 1 || (p >= -1 && p < planes); }
  int64_t planeOf(int64_t p) const { return std::clamp<int64_t>(p, 0, planes - 1); }

  bool fitAxes(int64_t width, int64_t height, Shape shape);
  void placeCrop(const Crop &crop, std::string_view source);
  void checkPolarityKey(std::string_view source) const;

  Binning keys;
  int64_t tickNanoseconds;
  Ratio stepsPerTick;
  int64_t largestCount;
  bool isRealPlane = false;
  int64_t planes = 1;
  Axis rows;
  Axis columns;
};

} // namespace snncc::formats
