// Reads an array as the input of a model, or as one of its named inputs.
#pragma once

#include "runtime/io/InputFormat.h"

namespace snncc::io {

/// Some steps of some samples. Each sample is [steps][channels], and they are counted from the
/// window's first.
struct InputWindow {
  const uint8_t *data = nullptr;
  /// In bytes.
  int64_t sampleStride = 0;

  /// For spikes and counts.
  const uint8_t *bytes(int64_t sample) const { return data + sample * sampleStride; }
  const float *reals(int64_t sample) const {
    return reinterpret_cast<const float *>(bytes(sample));
  }
};

class InputArray {
public:
  /// Throws unless the shape fits the port and has a sample and a step. An array without a batch
  /// axis is one sample.
  InputArray(Array array, const Port &port, InputFormat format);

  int64_t samples() const { return stored.samples(); }
  int64_t steps() const { return stored.steps() * (packedTime ? 8 : 1); }
  int64_t channels() const { return stored.channels(); }

  /// Points into the file if that holds the values as the model takes them, and otherwise into a
  /// buffer that the next call reuses. Throws if the port's kind excludes one of the values.
  InputWindow read(Range sampleRange, Range stepRange);

private:
  bool isUsableInPlace() const;
  template <typename T> InputWindow copy(Range sampleRange, Range stepRange, std::vector<T> &out);
  template <typename T> void unpack(Range sampleRange, Range stepRange, T *out);
  [[noreturn]] void refuseFirstBadValue(int64_t firstSample);

  Sequences stored;
  ValueKind kind;
  bool packedTime;
  std::vector<uint8_t> packedBuffer;
  std::vector<uint8_t> byteBuffer;
  std::vector<float> realBuffer;
};

} // namespace snncc::io
