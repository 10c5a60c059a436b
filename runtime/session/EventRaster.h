#pragma once

#include "runtime/session/EventClock.h"
#include "runtime/session/SavedState.h"

namespace snncc::runtime {

/// Holds the input that events make: some steps that have ended but not been run, then the one in
/// progress. Only its construction allocates.
class EventRaster {
public:
  /// Throws Error if the binning does not fit the model.
  EventRaster(const Program &program, const formats::Binning &binning);
  /// It cannot be copied, because its clock refers to its binner.
  EventRaster(const EventRaster &) = delete;

  const formats::Binning &binning() const { return bins.binning(); }
  EventClock &clock() { return times; }
  const EventClock &clock() const { return times; }

  /// Adds an admitted event to the step in progress. One outside the crop is pending too, since it
  /// shows that the step has begun.
  void add(const snncc_event &event);
  /// Takes some events, as long as the clock need not judge them, and returns how many it took.
  size_t takeRoutine(std::span<const snncc_event> events, int64_t stepInProgress);
  void countLateEvent() { ++late; }

  /// Ends up to `steps` steps, as far as there is room.
  void endSteps(uint64_t steps);
  size_t endedSteps() const { return ended; }
  bool isFull() const { return ended == capacity; }

  /// Returns the input of the ended steps, laid out as a chunk takes it.
  const void *input() const { return rows.data(); }
  void dropEndedSteps();

  uint64_t pendingEvents() const { return pending; }
  uint64_t lateEvents() const { return late; }
  uint64_t clippedEvents() const { return clipped; }

  void reset();
  /// These two require that no ended step is waiting to be run.
  SavedEvents save() const;
  void restore(const SavedEvents &saved, int64_t stepInProgress);

private:
  uint8_t *row(size_t index) { return rows.data() + index * rowBytes; }
  void addAll(std::span<const snncc_event *const> events);
  float countOf(size_t channel) const;
  void setCount(size_t channel, float count);

  formats::Binner bins;
  EventClock times;
  formats::ValueKind kind;
  size_t channels;
  size_t rowBytes;
  /// The steps that can end. One more row holds the step in progress.
  size_t capacity;
  std::vector<uint8_t> rows;
  size_t ended = 0;
  uint64_t pending = 0;
  uint64_t late = 0;
  uint64_t clipped = 0;
};

} // namespace snncc::runtime
