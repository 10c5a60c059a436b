// Cuts sound into the steps of a model with N real inputs, N samples a step.
#pragma once

#include "runtime/formats/array/Port.h"
#include "runtime/formats/audio/Wav.h"
#include "runtime/formats/events/Binning.h"

namespace snncc::formats {

/// Throws unless the model's input is one array of reals.
void checkTakesAudio(const std::string &name, const Port &port);

/// Throws unless that many samples a second fill the model's steps. Resampling would change the
/// input unnoticed.
void checkRate(const std::string &name, int64_t rate, const Port &port,
               const std::optional<Binning> &binning);

enum class AudioPipe { Wav, Pcm16 };

/// Reads steps as they arrive. WAV files that follow one another are one sound. What the supply
/// throws passes through, and loses no sample.
class AudioSteps {
public:
  /// Waits for the header. Bare samples that turn out to have one are read as it says.
  AudioSteps(const std::string &name, AudioPipe format, Lines::Supply supply, const Port &port,
             const std::optional<Binning> &binning);

  /// Fills the next step, or returns false at the end. The last step is padded with zeros.
  bool next(std::span<float> step);

  /// Returns the samples that have been read, and do not fill a step. So after `next` has given a
  /// step, this is empty unless that step was padded.
  std::span<const float> partial() const { return samples; }
  /// Returns the bytes of bare samples that have arrived, and are not among those.
  std::span<const uint8_t> unread() const {
    return hasHeader ? std::span<const uint8_t>() : source.available();
  }
  /// Puts what `partial` gave in an earlier run before the input. It must be less than a step.
  void resume(std::span<const float> earlier) { samples.assign(earlier.begin(), earlier.end()); }

  /// Call this after the end.
  std::vector<std::string> notes() const { return remarks; }

private:
  /// Waits for a frame, and decodes up to `most`. Returns false at the end.
  bool readSome(size_t most);

  void readHeader();
  /// Call this after a file's last frame. Returns whether another file has begun.
  bool startNextFile();

  std::string name;
  Port port;
  std::optional<Binning> binning;
  ByteSource source;
  AudioCoding coding;
  std::optional<uint64_t> dataBytes;
  uint64_t bytesRead = 0;
  bool hasHeader = false;
  bool hasEnded = false;
  std::vector<float> samples;
  std::vector<std::string> remarks;
};

} // namespace snncc::formats
