#include "runtime/formats/events/UnlikelyEvents.h"

#include "runtime/support/Text.h"

namespace snncc::formats {

std::string adviseOnTimes(const Binner &binner) {
  const Binning &given = binner.binning();
  const Binning asRead{.origin = given.origin.value_or(TimeOrigin()), .unit = given.timeUnit()};
  return fmt::format("{}; if they are right as read, give both: {}", kStateTimes, asRead.text());
}

std::string describeTime(const Binner &binner, int64_t ticks) {
  const TimeUnit unit = binner.binning().timeUnit();
  const int64_t scale = ticksIn(unit);
  return fmt::format("{} {}",
                     ticks % scale == 0 ? fmt::to_string(ticks / scale)
                                        : describeNumber(static_cast<double>(ticks) / scale),
                     Binning{.unit = unit}.valueOf("unit"));
}

bool isInFirstHundredth(const Binner &binner, int64_t ticks) {
  const int64_t steps = binner.binning().steps;
  if (ticks < 0 || ticks > INT64_MAX / 100)
    return false;
  // In a sample of few steps, even the first one is more than a hundredth.
  return steps >= 100 ? binner.stepOf(ticks) <= (steps - 1) / 100
                      : binner.stepOf(ticks * 100) < steps;
}

std::string describeCrowding(const Binner &binner) {
  return fmt::format("all in the first 1% of its {} of {} s",
                     counted(binner.binning().steps, "step"), binner.binning().valueOf("step"));
}

Error refuseTimeBeforeOrigin(std::string_view source, std::string_view position,
                             const Binner &binner, int64_t time) {
  return {source,
          fmt::format("{}{}t is {}, but times count from {}", position,
                      position.empty() ? "" : ": ", describeTime(binner, time),
                      describeTime(binner, binner.fixedOrigin().value_or(0))),
          kStateTimes};
}

void SeenPolarities::check(std::string_view source, const Binner &binner) const {
  if (bits == 3 && binner.lacksPolarityKey())
    throw Error(
        source, "the events have both polarities, but the model's real input has one plane",
        "give --binning polarity=merge to count both as 1, or polarity=signed for 1 and -1");
}

std::string describeClipping(const Binner &binner) {
  return fmt::format("counts were clipped to {}, the most that the model's input holds; if that is "
                     "meant, add clip={} to the binning",
                     binner.clip(), binner.clip());
}

} // namespace snncc::formats
