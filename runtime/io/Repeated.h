// Shows still samples, such as images, for a number of steps each.
#pragma once

#include "runtime/io/Port.h"
#include "runtime/io/StepSource.h"

#include <memory>

namespace snncc::io {

class Repeated : public StepSource {
public:
  /// `stills` has one step for each sample. Or, as CSV, it has one sample, whose steps are they.
  Repeated(std::unique_ptr<StepSource> stills, const Port &port, int64_t steps)
      : stills(std::move(stills)), stepBytes(port.stepBytes()), length(steps) {}

  int64_t samples() const override { return stills->samples() * stills->steps(); }
  int64_t steps() const override { return length; }
  std::vector<std::string> notes() const override { return stills->notes(); }

  InputWindow read(Range sampleRange, Range stepRange) override {
    if (sampleRange.first != held.first || sampleRange.count != held.count)
      hold(sampleRange);
    int64_t bytes = 0;
    if (__builtin_mul_overflow(sampleRange.count * stepBytes, stepRange.count, &bytes))
      throw std::bad_alloc();
    window.resize(bytes);
    uint8_t *next = window.data();
    for (int64_t sample = 0; sample < sampleRange.count; ++sample)
      for (int64_t step = 0; step < stepRange.count; ++step)
        next = std::copy_n(heldStills.bytes(sample), stepBytes, next);
    return {window.data(), stepRange.count * stepBytes};
  }

private:
  void hold(Range sampleRange) {
    held = {};
    heldStills = stills->steps() == 1
                     ? stills->read(sampleRange, {0, 1})
                     : InputWindow{stills->read({0, 1}, sampleRange).data, stepBytes};
    held = sampleRange;
  }

  std::unique_ptr<StepSource> stills;
  int64_t stepBytes;
  int64_t length;
  /// The samples that were read last. Their later steps need not read them again.
  Range held;
  InputWindow heldStills;
  std::vector<uint8_t> window;
};

} // namespace snncc::io
