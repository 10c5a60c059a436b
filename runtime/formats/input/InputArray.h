// Reads an array as the input of a model, or as one of its named inputs.
#pragma once

#include "runtime/formats/array/Port.h"
#include "runtime/formats/input/InputFormat.h"

namespace snncc::formats {

class InputArray : public StepSource {
public:
  /// Throws unless the shape fits the port and has a sample and a step. An array without a batch
  /// axis is one sample. One that is to be repeated has no time axis, and gives one step.
  InputArray(Array array, const Port &port, const InputFormat &format);

  int64_t samples() const override { return stored.samples(); }
  int64_t steps() const override { return length; }
  int64_t channels() const { return stored.channels(); }
  InputChunk read(Range sampleRange, Range stepRange) override;

private:
  bool isUsableInPlace() const;
  template <typename T> InputChunk copy(Range sampleRange, Range stepRange, std::vector<T> &out);
  template <typename T> void unpack(Range sampleRange, Range stepRange, T *out);
  [[noreturn]] void refuseFirstBadValue(int64_t firstSample);

  Sequences stored;
  ValueKind kind;
  bool packedTime;
  int64_t length;
  std::vector<uint8_t> packedBuffer;
  std::vector<uint8_t> byteBuffer;
  std::vector<float> realBuffer;
};

} // namespace snncc::formats
