// A session's state apart from any device, and the bytes in which it is saved.
#pragma once

#include "runtime/device/Program.h"
#include "runtime/session/EventClock.h"

namespace snncc::runtime {

struct SavedSample {
  uint64_t steps = 0;
  uint64_t readoutSteps = 0;
  std::vector<double> summary;
  /// The values are in the order of gatherState.
  std::vector<float> values;
};

struct SavedEvents {
  /// The binning's step, or zero if no event has been taken.
  int64_t stepNanoseconds = 0;
  uint64_t late = 0;
  uint64_t pending = 0;
  /// The input of the step in progress. Empty if no event is pending.
  std::vector<float> input;
  std::optional<EventHistory> history;
};

struct SavedState {
  /// Throws unless the bytes are whole, this program's, and hold only values that it can reach.
  static SavedState decode(const Program &program, std::span<const uint8_t> bytes);

  static size_t encodedSize(const Program &program, size_t samples, bool hasPendingEvents,
                            bool hasHistory);

  /// `bytes` must have the size that encodedSize returns.
  void encode(const Program &program, std::span<uint8_t> bytes) const;

  abi::Reduction reduction{};
  /// Only the samples that have taken a step are saved.
  std::vector<SavedSample> samples;
  SavedEvents events;
};

} // namespace snncc::runtime
