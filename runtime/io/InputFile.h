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

  int64_t samples() const { return arrays.front().samples(); }
  int64_t steps() const { return arrays.front().steps(); }
  int64_t channels() const;

  /// As `InputArray::read`, with the channels of one array after those of another.
  InputWindow read(Range sampleRange, Range stepRange);

private:
  std::vector<InputArray> arrays;
  int64_t valueBytes;
  std::vector<uint8_t> joined;
};

} // namespace snncc::io
