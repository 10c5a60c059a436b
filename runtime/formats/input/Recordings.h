// Reads WAV files as samples of one length.
#pragma once

#include "runtime/formats/audio/Wav.h"
#include "runtime/formats/input/Folder.h"

namespace snncc::formats {

/// A recording is padded with zeros, or cut, to the binning's steps or else to the longest one's.
class Recordings : public StepSource {
public:
  /// Both throw unless every header fits the model.
  Recordings(const std::string &path, const Bytes &contents, const Port &port,
             const InputFormat &format);
  Recordings(const Folder &folder, const Port &port, const InputFormat &format);

  int64_t samples() const override { return std::ssize(recordings); }
  int64_t steps() const override { return length; }
  InputChunk read(Range sampleRange, Range stepRange) override;
  std::vector<std::string> notes() const override { return remarks; }

private:
  struct Recording {
    std::string path;
    AudioCoding coding;
    /// The first frame's offset in the file, in bytes.
    size_t start;
    int64_t frames;
  };

  /// Returns the notes about the file.
  std::vector<std::string> add(const std::string &path, const Bytes &contents, const Port &port,
                               const InputFormat &format);
  void chooseLength(const std::string &path, const InputFormat &format);
  void decode(int64_t sample, Range frameRange, float *out);

  int64_t framesPerStep;
  int64_t length = 0;
  std::vector<Recording> recordings;
  std::vector<std::string> remarks;
  /// Only one file is open at a time, since a folder may hold more than a process can map.
  int64_t openSample = -1;
  Bytes openFile;
  std::vector<float> chunk;
};

} // namespace snncc::formats
