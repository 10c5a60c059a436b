// Schedules and runs the samples of a stream, in turn or overlapping, and prints their lines.
#pragma once

#include "runtime/formats/StreamState.h"
#include "runtime/formats/events/Binner.h"
#include "runtime/runner/stream/HeldLines.h"
#include "runtime/runner/stream/Tallies.h"

namespace snncc::runner {

struct SampleOptions {
  std::optional<int64_t> stepsPerLine;
  std::optional<int64_t> hop;
  bool isContinuous = false;
  std::optional<int64_t> threads;
};

/// Says when samples start and when lines are written.
/// Without a hop, one sample runs at a time and a line covers a fixed number of steps. With one,
/// sample k starts at step k · hop and a line covers all of it.
struct Schedule {
  /// Throws if the options contradict each other.
  Schedule(const SampleOptions &options, const InputFormat &format);

  /// Returns how many samples run at once. Each takes a lane, which is one of the session's
  /// samples: sample k takes lane k % lanes.
  int64_t lanes() const { return hop ? (sampleSteps + hop - 1) / hop : 1; }

  /// With a hop, these give how many samples have ended by a step, and the step at which one ends.
  int64_t samplesEndedBy(int64_t step) const {
    return step < sampleSteps ? 0 : (step - sampleSteps) / hop + 1;
  }
  int64_t endOf(int64_t sample) const { return sample * hop + sampleSteps; }

  /// This is zero if the neurons never start afresh.
  int64_t sampleSteps;
  int64_t stepsPerLine;
  int64_t hop;
};

/// All its state is in its session and its tallies, so a saved state can resume at any point.
class Samples {
public:
  Samples(const LoadedModel &model, const SampleOptions &options, const InputFormat &format,
          Decision &decision, Pipes &pipes, HeldLines &lines);

  /// Goes on with a binning that the input's header has completed. It has the same step.
  void useBinning(Binning keys);

  /// Counts the steps since the start of the stream, including those of earlier runs.
  int64_t steps() const { return static_cast<int64_t>(snncc_session_steps(session.get(), 0)); }
  bool hasPendingEvents() const { return snncc_session_pending_events(session.get()) > 0; }
  uint64_t lateEvents() const { return snncc_session_late_events(session.get()); }
  int64_t suspectEvents() const {
    return static_cast<int64_t>(snncc_session_suspect_events(session.get()));
  }
  bool hasClipped() const { return snncc_session_clipped_events(session.get()) > 0; }

  int64_t stepOfNextLine() const { return steps() + stepsToNextLine(); }
  /// Returns the steps that the next line lacks, if it is for a whole sample that has begun.
  int64_t stepsMissingFromSample() const;
  int64_t inputBytes() const { return stepBytes; }

  /// `input` is [count][channels].
  void pushSteps(const uint8_t *input, int64_t count);
  /// `taken` counts on, and is right even if it throws.
  void pushEvents(std::span<const formats::Event> events, size_t &taken);
  /// Ends the steps before that one, with the events that they have.
  void runUntil(int64_t step);

  /// These print a last line for any input that no line covers yet. Events are padded with silence.
  void finishSteps();
  void finishEvents();

  /// These deal with the state's session and tally.
  formats::StreamState save();
  void restore(const std::string &path, const formats::StreamState &state);

private:
  int64_t readoutSteps(int64_t lane) const;
  int64_t stepsToNextLine() const;
  int64_t stepsToNextStop() const;
  bool hasUnprintedInput() const;
  bool isWithinReadout() const { return (schedule.hop ? steps() : readoutSteps(0)) > 0; }
  bool runWithin(int64_t most, auto run);
  void runSilence(auto run);
  void handleStop();
  std::optional<std::string> endLine();
  std::optional<std::string> endOverlappingSample();
  void restartIfBetweenSamples();
  std::vector<float> readoutOf(int64_t lane);
  std::string readLine(int64_t lane);

  const LoadedModel &model;
  Schedule schedule;
  int64_t threads;
  Decision &decision;
  std::optional<Tallies> tallies;
  Binning binning;
  SessionHandle session;
  Pipes &pipes;
  HeldLines &lines;
  int64_t stepBytes;
  std::vector<float> readouts;
};

} // namespace snncc::runner
