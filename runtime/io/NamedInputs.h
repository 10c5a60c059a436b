// Joins the arrays of a model's named inputs.
#pragma once

#include "runtime/io/InputArray.h"

namespace snncc::io {

/// A step holds the channels of one array after those of another.
class NamedInputs : public StepSource {
public:
  /// Takes an array for each of the port's parts. Throws unless they fit those, and agree in their
  /// samples and steps.
  NamedInputs(std::vector<Array> stored, Port whole, const InputFormat &format);

  int64_t samples() const override { return arrays.front().samples(); }
  int64_t steps() const override { return arrays.front().steps(); }
  InputWindow read(Range sampleRange, Range stepRange) override;

private:
  Port port;
  std::vector<InputArray> arrays;
  std::vector<uint8_t> joined;
};

} // namespace snncc::io
