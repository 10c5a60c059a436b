// Gives a stream's samples their steps or events, with notes on them, and keeps what a saved state
// needs to end at a good row.
#pragma once

#include "runtime/formats/events/LiveClock.h"
#include "runtime/runner/stream/Journal.h"

namespace snncc::runner {

/// Says where in the input one of some events stands, as in "line 9".
using EventPosition = std::function<std::string(size_t index)>;

class Feed {
public:
  Feed(Samples &running, HeldLines &lines, bool keepsJournal);

  /// Messages name the input by this.
  std::string source;

  void pushSteps(const uint8_t *input, int64_t count);

  /// Call this once the input has turned out to be events.
  void startEvents(const formats::Binner &chosen, const formats::EventFields &fields);
  void pushEvents(std::span<const formats::Event> events, const EventPosition &position);

  /// From now on, steps also end by the wall time, which counts from `start`. The binning's origin
  /// must be zero, since events get the live clock's times.
  void goLive(const Binning &binning, std::chrono::steady_clock::time_point start);
  bool isLive() const { return clock.has_value(); }
  /// Runs on to the next line if the live clock has reached it. Otherwise returns how long that is.
  std::chrono::nanoseconds passTime();

  /// Prints the last line. Events are padded with silence.
  void finishLine();

  void note(std::span<const std::string> notes) const;
  /// Says how many events have been dropped or moved in all.
  void noteTotals() const;

  /// After an error, this leaves out the rows that it has shown to be wrong. It needs the journal,
  /// and gives whether any row was good.
  bool rewindToLastGoodRow() { return journal->rewind(running.suspectEvents()) > 0; }

private:
  /// Counts events of some kind, of which the 1st, the 10th, the 100th and so on get a note.
  struct Count {
    /// Returns whether a note is due.
    bool add(int64_t more);

    int64_t total = 0;
    int64_t nextNote = 1;
  };

  std::chrono::nanoseconds now() const { return std::chrono::steady_clock::now() - startedAt; }
  std::span<const formats::Event> onLiveClock(std::span<const formats::Event> events,
                                              const EventPosition &position);
  void noteLate(int64_t count, const formats::Event &first, std::string_view position);
  void dropFromBeforeStart(const formats::Event &event, std::string_view position);
  void pushInOrder(std::span<const formats::Event> events, const EventPosition &position,
                   size_t first);
  void runUntil(int64_t step);
  void noteClipping();
  Error blameInput(const Error &error, std::string_view position) const;

  Samples &running;
  HeldLines &lines;
  std::optional<Journal> journal;
  /// This is set once the input has turned out to be events.
  std::optional<formats::Binner> binner;
  std::optional<formats::LiveClock> clock;
  std::chrono::steady_clock::time_point startedAt;
  int64_t firstLiveStep = 0;
  std::vector<formats::Event> retimed;
  Count late;
  Count overdue;
  int64_t beforeStartInARow = 0;
  bool hasNotedClipping = false;
};

} // namespace snncc::runner
