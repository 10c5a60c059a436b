// A session's state apart from any device, and the bytes in which it is saved.
#pragma once

#include "runtime/core/EventClock.h"
#include "runtime/core/Program.h"

namespace snncc::core {

struct SavedSample {
  uint64_t steps = 0;
  uint64_t readoutSteps = 0;
  std::vector<double> summary;
  /// As gatherState gives them.
  std::vector<float> values;
};

struct SavedEvents {
  /// Of the binning, or zero if no event has been taken.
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

  /// `bytes` has the encoded size.
  void encode(const Program &program, std::span<uint8_t> bytes) const;

  abi::Reduction reduction{};
  /// Those that have taken a step.
  std::vector<SavedSample> samples;
  SavedEvents events;
};

} // namespace snncc::core
