// What every kind of input comes down to: samples of steps, read a window at a time.
#pragma once

#include "runtime/io/Sequences.h"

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

class StepSource {
public:
  virtual ~StepSource() = default;

  virtual int64_t samples() const = 0;
  virtual int64_t steps() const = 0;

  /// Points into the file if that holds the values as the model takes them, and otherwise into a
  /// buffer that the next call reuses. Throws if the port's kind excludes one of the values.
  virtual InputWindow read(Range sampleRange, Range stepRange) = 0;

  /// What the user should know of what has been read, a line each.
  virtual std::vector<std::string> notes() const { return {}; }
};

} // namespace snncc::io
