// Adapters of step sources: one joins named inputs, and one repeats a still input over time.
#pragma once

#include "runtime/formats/array/Port.h"
#include "runtime/formats/input/InputArray.h"

#include <memory>

namespace snncc::formats {

/// A step holds the channels of one array after those of another.
class NamedInputs : public StepSource {
public:
  /// Takes an array for each of the port's parts. Throws unless they fit those, and agree in their
  /// samples and steps.
  NamedInputs(std::vector<Array> stored, Port whole, const InputFormat &format);

  int64_t samples() const override { return arrays.front().samples(); }
  int64_t steps() const override { return arrays.front().steps(); }
  InputChunk read(Range sampleRange, Range stepRange) override;

private:
  Port port;
  std::vector<InputArray> arrays;
  std::vector<uint8_t> joined;
};

class Repeated : public StepSource {
public:
  /// `stills` has one step for each sample. From CSV it has one sample, and each step is a still.
  Repeated(std::unique_ptr<StepSource> stills, const Port &port, int64_t steps)
      : stills(std::move(stills)), stepBytes(port.stepBytes()), length(steps) {}

  int64_t samples() const override { return stills->samples() * stills->steps(); }
  int64_t steps() const override { return length; }
  std::vector<std::string> notes() const override { return stills->notes(); }

  InputChunk read(Range sampleRange, Range stepRange) override {
    if (sampleRange.first != held.first || sampleRange.count != held.count)
      hold(sampleRange);
    int64_t bytes = 0;
    if (__builtin_mul_overflow(sampleRange.count * stepBytes, stepRange.count, &bytes))
      throw std::bad_alloc();
    chunk.resize(bytes);
    uint8_t *next = chunk.data();
    for (int64_t sample = 0; sample < sampleRange.count; ++sample)
      for (int64_t step = 0; step < stepRange.count; ++step)
        next = std::copy_n(heldStills.bytes(sample), stepBytes, next);
    return {chunk.data(), stepRange.count * stepBytes};
  }

private:
  void hold(Range sampleRange) {
    held = {};
    heldStills = stills->steps() == 1
                     ? stills->read(sampleRange, {0, 1})
                     : InputChunk{stills->read({0, 1}, sampleRange).data, stepBytes};
    held = sampleRange;
  }

  std::unique_ptr<StepSource> stills;
  int64_t stepBytes;
  int64_t length;
  /// The samples that were read last. Their later steps need not read them again.
  Range held;
  InputChunk heldStills;
  std::vector<uint8_t> chunk;
};

} // namespace snncc::formats
