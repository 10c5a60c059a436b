#include "runtime/io/UnlikelyEvents.h"

#include "runtime/io/Text.h"

namespace snncc::io {

std::string adviseOnTimes(const Binner &binner) {
  const Binning &given = binner.binning();
  const Binning asRead{.origin = given.origin.value_or(TimeOrigin()), .unit = given.timeUnit()};
  return concat(kStateTimes, "; if they are right as read, give both: ", asRead.text());
}

std::string describeTime(const Binner &binner, int64_t ticks) {
  const TimeUnit unit = binner.binning().timeUnit();
  const int64_t scale = ticksIn(unit);
  return concat(ticks % scale == 0 ? toText(ticks / scale)
                                   : toText(static_cast<double>(ticks) / scale),
                " ", Binning{.unit = unit}.valueOf("unit"));
}

int64_t ticksSince(int64_t origin, int64_t time) {
  int64_t ticks = 0;
  if (__builtin_sub_overflow(time, origin, &ticks))
    return time > origin ? INT64_MAX : INT64_MIN;
  return ticks;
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
  return concat("all in the first 1% of its ", counted(binner.binning().steps, "step"), " of ",
                binner.binning().valueOf("step"), " s");
}

Error refuseTimeBeforeOrigin(std::string_view source, std::string_view position,
                             const Binner &binner, int64_t time) {
  return {source,
          concat(position, position.empty() ? "" : ": ", "t is ", describeTime(binner, time),
                 ", but times count from ", describeTime(binner, binner.fixedOrigin().value_or(0))),
          kStateTimes};
}

void SeenPolarities::check(std::string_view source, const Binner &binner) const {
  if (bits == 3 && binner.lacksPolarityKey())
    throw Error(
        source, "the events have both polarities, but the model's real input has one plane",
        "give --binning polarity=merge to count both as 1, or polarity=signed for 1 and -1");
}

std::string describeClipping(const Binner &binner) {
  return concat("counts were clipped to ", binner.clip(),
                ", the most that the model's input holds; if that is meant, add clip=",
                binner.clip(), " to the binning");
}

} // namespace snncc::io
