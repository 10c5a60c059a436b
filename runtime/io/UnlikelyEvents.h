// The signs that events mean something else than the binning takes them for. Files and streams are
// judged alike, and in the same words.
#pragma once

#include "runtime/io/Binner.h"

namespace snncc::io {

/// A longer silence comes from a wrong origin or unit, and running through it would take hours.
inline constexpr int64_t kLongestSilence = 100'000'000;

/// This many events are enough to judge by.
inline constexpr int64_t kTellingEvents = 100;

/// The note for any error about unlikely times.
inline constexpr std::string_view kStateTimes =
    "say how the times count, with --binning origin=zero|first|MICROSECONDS,unit=s|ms|us|ns";

/// The note for those that giving both keys overrules.
std::string adviseOnTimes(const Binner &binner);

/// As in "2500 us".
std::string describeTime(const Binner &binner, int64_t ticks);

/// Ticks from `origin` to `time`, or the nearest number that fits.
int64_t ticksSince(int64_t origin, int64_t time);

/// Whether ticks since the origin lie in the first hundredth of a sample. Times in milliseconds
/// that are read as microseconds all do.
bool isInFirstHundredth(const Binner &binner, int64_t ticks);
std::string describeCrowding(const Binner &binner);

Error refuseTimeBeforeOrigin(std::string_view source, std::string_view position,
                             const Binner &binner, int64_t time);

/// Notes which polarities have come. Saved states hold this field as it is.
struct SeenPolarities {
  void add(const Event &event) { bits |= event.p > 0 ? 2 : 1; }
  /// Throws if both have, and the binning does not say how they add up.
  void check(std::string_view source, const Binner &binner) const;

  int64_t bits = 0;
};

/// The note for counts that a clip has cut which the user did not choose.
std::string describeClipping(const Binner &binner);

} // namespace snncc::io
