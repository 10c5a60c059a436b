// Reads a stream's input, whatever its format, and hands it to a feed as it arrives.
#pragma once

#include "runtime/formats/audio/Audio.h"
#include "runtime/formats/cameras/Cameras.h"
#include "runtime/runner/stream/Intake.h"

namespace snncc::formats {
class CsvReader;
}

namespace snncc::runner {

/// The values of --format.
enum class PipeFormat { Evt2, Evt3, Events, Wav, Pcm16 };

class StreamInput {
public:
  struct Options {
    /// Without a path, it is standard input.
    std::optional<std::string> path;
    InputFormat format;
    std::optional<PipeFormat> pipeFormat;
    /// The steps of an array that are read at a time.
    std::optional<int64_t> chunk;
    /// Whether the input goes on from that of an earlier run, and in that of a later one.
    bool isResumed = false;
    bool isSaved = false;
  };

  /// `carried` is what an earlier run has left. Reading updates all but its session and its tally.
  StreamInput(Options options, formats::StreamState &carried, Pipes &pipes, HeldLines &lines,
              Feed &feed);

  /// Reads to the end, or throws `Stop`.
  void read();

  /// Sound is padded with silence, as `run` pads it. Call this if no later run goes on with it.
  void padSound(const Samples &running);

private:
  void readPipe();
  void readRows();
  void readStepRows(formats::CsvReader &rows);
  void readStored(const formats::StoredInput &stored);
  void readStoredEvents(const formats::EventFile &file, int64_t sample);
  void readCamera(formats::CameraPipe kind);
  void readSound(formats::AudioPipe kind);

  Lines::Supply startBinary(std::string_view headerStart);
  void startEvents(const Binning &binning, const formats::EventFields &fields);
  void pushSteps(const uint8_t *input, int64_t count);
  void checkEndsOutsideSound() const;

  /// This many steps that need no waiting are taken between two checks for a signal.
  static constexpr int64_t kStepsBetweenSignals = 1024;

  Options options;
  const InputFormat &format = options.format;
  formats::StreamState &carried;
  Port port = inputPort();
  Pipes &pipes;
  Feed &feed;
  Intake intake;
  /// The input's contents, if it is a regular file that is read as a pipe is.
  std::optional<Bytes> wholeFile;
  /// While a header is incomplete, all its bytes are kept for a later run.
  bool isInHeader = false;
  bool hasRows = false;
  bool isSound = false;
};

} // namespace snncc::runner
