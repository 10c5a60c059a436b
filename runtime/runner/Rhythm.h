// When a stream's samples start, and when its lines are written.
#pragma once

#include "runtime/runner/Options.h"

namespace snncc::runner {

/// Without a hop, one sample runs at a time and a line covers a window. With one, sample k starts
/// at step k · hop and a line covers all of it.
struct Rhythm {
  /// Throws if the options contradict each other.
  explicit Rhythm(const Options &options);

  /// How many samples run at once. Sample k takes the place k % lanes among the session's.
  int64_t lanes() const { return hop ? (sampleSteps + hop - 1) / hop : 1; }

  /// With a hop: how many samples have ended by a step, and the step at which one does.
  int64_t samplesEndedBy(int64_t step) const {
    return step < sampleSteps ? 0 : (step - sampleSteps) / hop + 1;
  }
  int64_t endOf(int64_t sample) const { return sample * hop + sampleSteps; }

  /// Zero if the neurons never start afresh.
  int64_t sampleSteps;
  int64_t window;
  int64_t hop;
};

} // namespace snncc::runner
