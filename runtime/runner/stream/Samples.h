// Schedules and runs the samples of a stream, in turn or overlapping, and prints their lines.
#pragma once

#include "runtime/formats/events/Binner.h"
#include "runtime/runner/console/Pipes.h"
#include "runtime/runner/evaluate/Batches.h"

#include <deque>

namespace snncc::runner {

/// Holds output lines back, so that an error can still withdraw those of bad input rows. Its user
/// releases all lines before it waits for input, so holding them delays none.
class HeldLines {
public:
  explicit HeldLines(Pipes &pipes) : pipes(pipes) {}

  /// Until this is called, each line is written at once.
  void startHolding() { isHolding = true; }

  void add(std::string line) {
    constexpr size_t kMostBytes = 1 << 20;
    if (isClosed)
      return;
    bytes += line.size();
    held.push_back({takenRows, std::move(line)});
    if (!isHolding || bytes > kMostBytes)
      release();
  }

  /// The lines since the last call belong to that row.
  void finishRow() { ++takenRows; }
  int64_t rows() const { return takenRows; }

  void release() { releaseBefore(INT64_MAX); }
  void releaseAllBut(int64_t lastRows) { releaseBefore(takenRows - lastRows); }

  /// After an error: drops the lines of the last rows and of the unfinished one, and all to come.
  void closeWithout(int64_t lastRows) {
    isClosed = true;
    releaseAllBut(lastRows);
    held.clear();
  }

private:
  struct Line {
    int64_t row;
    std::string text;
  };

  void releaseBefore(int64_t row) {
    while (!held.empty() && held.front().row < row) {
      const std::string text = std::move(held.front().text);
      held.pop_front();
      bytes -= text.size();
      pipes.write(text);
    }
  }

  Pipes &pipes;
  std::deque<Line> held;
  size_t bytes = 0;
  int64_t takenRows = 0;
  bool isHolding = false;
  bool isClosed = false;
};

struct SampleOptions {
  std::optional<int64_t> stepsPerLine;
  std::optional<int64_t> hop;
  bool isContinuous = false;
  std::optional<int64_t> threads;
  std::optional<Readout> readout;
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

/// All its state is in its session, so a saved state can resume at any point.
class Samples {
public:
  Samples(const LoadedModel &model, const SampleOptions &options, const InputFormat &format,
          Pipes &pipes, HeldLines &lines);

  /// Counts the steps since the start of the stream, including those of earlier runs.
  int64_t steps() const { return static_cast<int64_t>(snncc_session_steps(session.get(), 0)); }
  bool hasPendingEvents() const { return snncc_session_pending_events(session.get()) > 0; }
  uint64_t lateEvents() const { return snncc_session_late_events(session.get()); }
  int64_t suspectEvents() const {
    return static_cast<int64_t>(snncc_session_suspect_events(session.get()));
  }
  bool hasClipped() const { return snncc_session_clipped_events(session.get()) > 0; }

  /// `input` is [count][channels].
  void pushSteps(const uint8_t *input, int64_t count);
  void pushEvent(const formats::Event &event);

  /// These print a last line for any input that no line covers yet. Events are padded with silence.
  void finishSteps();
  void finishEvents();

  std::vector<uint8_t> save();
  void restore(const std::string &path, std::span<const uint8_t> state);

private:
  int64_t readoutSteps(int64_t lane) const;
  int64_t stepsToNextLine() const;
  int64_t stepsToNextStop() const;
  bool hasUnprintedInput() const;
  void runSilence(auto runUntil);
  void handleStop();
  std::optional<std::string> endLine();
  std::optional<std::string> endOverlappingSample();
  void restartIfBetweenSamples();
  std::string readLine(int64_t lane);

  Schedule schedule;
  SessionHandle session;
  Pipes &pipes;
  HeldLines &lines;
  int64_t stepBytes;
  std::vector<float> readouts;
};

} // namespace snncc::runner
