// Reads a file as the input of a model. Emitted programs and the reference interpreter share it.
#pragma once

#include "runtime/io/Events.h"
#include "runtime/io/InputFormat.h"
#include "runtime/io/StepSource.h"

#include <memory>

namespace snncc::io {

struct StoredInput;

/// Arrays, CSV and events all read alike, in memory that does not grow with the file.
class InputFile {
public:
  /// Takes a file or a folder. Throws unless it fits the port.
  InputFile(const std::string &path, const Port &port, const InputFormat &format = {});
  /// For what `path` has already been found to hold.
  InputFile(const std::string &path, StoredInput stored, const Port &port,
            const InputFormat &format = {});
  /// `array` is the whole input, even if the port has parts.
  InputFile(const Array &array, const Port &port, const InputFormat &format = {});

  /// Those that the format's range selects. `read` counts from the first of them.
  int64_t samples() const { return selected.count; }
  /// The number in the file of the first selected sample, and how many the file has.
  int64_t firstSample() const { return selected.first; }
  int64_t totalSamples() const { return source->samples(); }
  int64_t steps() const { return source->steps(); }
  int64_t channels() const { return width; }

  /// As `StepSource::read`.
  InputWindow read(Range sampleRange, Range stepRange) {
    return source->read({selected.first + sampleRange.first, sampleRange.count}, stepRange);
  }

  /// Of all the file's samples, if it has any. Their shape and values are unchecked.
  const std::optional<Array> &labels() const { return storedLabels; }

  /// Of all the samples, if they are the files of a folder.
  const std::optional<FolderListing> &listing() const { return folder; }

  /// What the user should know, a line each, such as how many events were cut off. Ask after the
  /// last `read`.
  std::vector<std::string> notes() const;

private:
  std::string path;
  int64_t width;
  std::optional<Array> storedLabels;
  std::optional<FolderListing> folder;
  std::unique_ptr<StepSource> source;
  Range selected;
};

} // namespace snncc::io
