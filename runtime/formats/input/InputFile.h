// Reads a file or folder as the input of a model: arrays, CSV, events or audio. Emitted programs
// and the reference interpreter share it.
#pragma once

#include "runtime/formats/array/Port.h"
#include "runtime/formats/events/Events.h"
#include "runtime/formats/input/Folder.h"

#include <memory>

namespace snncc::formats {

/// What a file holds before any binning. Exactly one of `steps` and `events` is set.
struct StoredInput {
  std::unique_ptr<StepSource> steps;
  std::unique_ptr<EventFile> events;
  std::optional<Folder> folder;
};

/// The contents decide, since a pipe has no extension. Only formats without a signature, such as
/// N-MNIST's .bin, go by their name.
StoredInput parseInput(const std::string &path, const Bytes &contents, const Port &port,
                       const InputFormat &format);

StoredInput openInputFile(const std::string &path, const Port &port, const InputFormat &format);

/// Opens a file or a folder.
StoredInput openInput(const std::string &path, const Port &port, const InputFormat &format);

/// Whether a file of that name, which starts with `head`, is to be read as CSV.
bool isCsv(std::string_view path, std::string_view head, const InputFormat &format);

/// Arrays, CSV, events and audio all read alike, in memory that does not grow with the file.
class InputFile {
public:
  /// Takes a file or a folder. Throws unless it fits the port.
  InputFile(const std::string &path, const Port &port, const InputFormat &format = {});
  /// `array` is the whole input, even if the port has parts.
  InputFile(const Array &array, const Port &port, const InputFormat &format = {});
  InputFile(const std::string &path, StoredInput stored, const Port &port,
            const InputFormat &format);

  const std::string &path() const { return file; }
  const InputFormat &format() const { return given; }

  /// The number of samples that the format's range selects. `read` counts from the first of them.
  int64_t samples() const { return selected.count; }
  /// These return the file's index of the first selected sample, and the file's number of samples.
  int64_t firstSample() const { return selected.first; }
  int64_t totalSamples() const { return source->samples(); }
  int64_t steps() const { return source->steps(); }
  int64_t channels() const { return width; }

  InputChunk read(Range sampleRange, Range stepRange) {
    return source->read({selected.first + sampleRange.first, sampleRange.count}, stepRange);
  }

  /// Returns the labels of all the file's samples, if any. Their shape and values are unchecked.
  const std::optional<Array> &labels() const { return storedLabels; }

  /// Returns the files of all the samples, if the input is a folder.
  const std::optional<Folder> &listing() const { return folder; }

  /// Returns remarks for the user, such as how many events were cut off. Call it after all reads.
  std::vector<std::string> notes() const;

private:
  std::string file;
  InputFormat given;
  int64_t width;
  std::optional<Array> storedLabels;
  std::optional<Folder> folder;
  std::unique_ptr<StepSource> source;
  Range selected;
};

/// The text is parsed as it is read, and never held as numbers. `earlierHeader` is CsvReader's.
StoredInput parseCsv(const std::string &path, const Bytes &contents, const Port &port,
                     const InputFormat &format, const std::string &earlierHeader = {});

/// Each file of events is a sample, or else each WAV file.
StoredInput openFolder(const std::string &path, const Port &port, const InputFormat &format);

} // namespace snncc::formats
