// Reads a file as the input of a model. Emitted programs and the reference interpreter share it.
#pragma once

#include "runtime/io/InputArray.h"

namespace snncc::io {

class InputFile {
public:
  /// Throws unless the file's arrays fit the port, and agree in their samples and steps.
  InputFile(const std::string &path, const Port &port, InputFormat format = {});
  /// `array` is the whole input, even if the port has parts.
  InputFile(Array array, const Port &port, InputFormat format = {});

  /// Those that the format's range selects. `read` counts from the first of them.
  int64_t samples() const { return selected.count; }
  /// The number in the file of the first selected sample, and how many the file has.
  int64_t firstSample() const { return selected.first; }
  int64_t totalSamples() const { return arrays.front().samples(); }
  int64_t steps() const { return arrays.front().steps(); }
  int64_t channels() const;

  /// As `InputArray::read`, with the channels of one array after those of another.
  InputWindow read(Range sampleRange, Range stepRange);

  /// Of all the file's samples, if it has any. Their shape and values are unchecked.
  const std::optional<Array> &labels() const { return storedLabels; }

  /// What the user should know, a line each, such as how many events were cut off. Ask after the
  /// last `read`.
  std::vector<std::string> notes() const { return {}; }

private:
  void select(const std::string &path, const std::optional<SampleRange> &range);

  Range selected;
  std::optional<Array> storedLabels;
  std::vector<InputArray> arrays;
  int64_t valueBytes;
  std::vector<uint8_t> joined;
};

} // namespace snncc::io
