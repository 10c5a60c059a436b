// The header of a WAV file, and the samples that follow it.
#pragma once

#include "runtime/support/ByteSource.h"

namespace snncc::formats {

/// How samples are stored. A frame holds one for each channel. The default is bare mono int16.
struct AudioCoding {
  size_t frameBytes() const { return channels * sampleBytes; }

  /// Fills `out` with the mean of each frame's channels. Integers are scaled to lie from -1 to 1.
  void decode(const uint8_t *frames, std::span<float> out) const;

  bool isFloat = false;
  size_t sampleBytes = 2;
  size_t channels = 1;
};

struct WavHeader {
  /// Leaves `source` at the first sample. Throws unless the samples are integers or floats.
  WavHeader(const std::string &name, ByteSource &source);

  AudioCoding coding;
  int64_t rate = 0;
  /// A recorder that writes to a pipe cannot know this. The samples then go on until the end.
  std::optional<uint64_t> dataBytes;
};

/// Whether a file that starts with `head` is a WAV file, or is named as one.
bool isWavFile(std::string_view path, std::string_view head);
/// Waits for no byte after the first that rules it out.
bool startsAsWav(ByteSource &source);

enum class AfterSamples { Nothing, AnotherFile, StrayBytes };

/// Call this where `dataBytes` of samples have ended. It skips the chunks that may follow them.
AfterSamples skipTrailer(ByteSource &source, uint64_t dataBytes);

inline constexpr std::string_view kStrayBytesNote =
    "the bytes after the samples were ignored; if they are sound, the WAV header's size is wrong";

/// Returns a note, if the samples ended after `found` bytes and should not have.
std::vector<std::string> describeEarlyEnd(const AudioCoding &coding,
                                          std::optional<uint64_t> dataBytes, uint64_t found);

} // namespace snncc::formats
