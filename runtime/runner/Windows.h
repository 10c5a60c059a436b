// Runs the samples of a stream one after another, or overlapping, and prints their lines.
#pragma once

#include "runtime/io/Binner.h"
#include "runtime/runner/HeldLines.h"
#include "runtime/runner/Model.h"
#include "runtime/runner/Rhythm.h"

namespace snncc::runner {

/// All that it knows is in its session, so a saved state resumes at any point.
class Windows {
public:
  Windows(const Model &model, const Options &options, Pipes &pipes, HeldLines &lines);

  /// Since the start of the stream, in this run or an earlier one.
  int64_t steps() const { return static_cast<int64_t>(snncc_session_steps(session.get(), 0)); }
  bool hasPendingEvents() const { return snncc_session_pending_events(session.get()) > 0; }
  uint64_t lateEvents() const { return snncc_session_late_events(session.get()); }
  int64_t suspectEvents() const {
    return static_cast<int64_t>(snncc_session_suspect_events(session.get()));
  }
  bool hasClipped() const { return snncc_session_clipped_events(session.get()) > 0; }

  /// `input` is [count][channels].
  void pushSteps(const uint8_t *input, int64_t count);
  void pushEvent(const io::Event &event);

  /// Both print a last line if some input is in none yet. For events, silence fills it up.
  void finishSteps();
  void finishEvents();

  std::vector<uint8_t> save();
  /// `path` is where the state came from.
  void restore(const std::string &path, std::span<const uint8_t> state);

private:
  int64_t readoutSteps(int64_t lane) const;
  int64_t stepsToNextLine() const;
  int64_t stepsToNextStop() const;
  bool hasUnprintedInput() const;
  void runSilence(auto runUntil);
  void handleStop();
  std::optional<std::string> endWindow();
  std::optional<std::string> endOverlappingSample();
  void restartIfBetweenSamples();
  std::string readLine(int64_t lane);

  Rhythm rhythm;
  std::unique_ptr<snncc_session, decltype(&snncc_session_release)> session;
  Pipes &pipes;
  HeldLines &lines;
  int64_t stepBytes;
  std::vector<float> readouts;
};

} // namespace snncc::runner
