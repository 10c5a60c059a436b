#include "runtime/formats/input/Adapters.h"

#include "runtime/support/Text.h"

namespace snncc::formats {
namespace {

std::string describeExtent(const InputArray &array) {
  return fmt::format("{} of {}", counted(array.samples(), "sample"),
                     counted(array.steps(), "step"));
}

} // namespace

NamedInputs::NamedInputs(std::vector<Array> stored, Port whole, const InputFormat &format)
    : port(std::move(whole)) {
  for (const Port &part : port.parts) {
    const Array &values = stored[arrays.size()];
    const InputArray &array = arrays.emplace_back(values, part, format);
    const InputArray &first = arrays.front();
    if (array.samples() != first.samples() || array.steps() != first.steps())
      throw Error(values.location().file,
                  fmt::format("array {} has {}, but {} has {}", quote(part.name),
                              describeExtent(array), quote(port.parts.front().name),
                              describeExtent(first)),
                  "all inputs need the same samples and steps");
  }
}

InputChunk NamedInputs::read(Range sampleRange, Range stepRange) {
  const int64_t stepBytes = port.stepBytes();
  joined.resize(sampleRange.count * stepRange.count * stepBytes);
  int64_t offset = 0;
  for (size_t part = 0; part < arrays.size(); ++part) {
    const InputChunk chunk = arrays[part].read(sampleRange, stepRange);
    const int64_t partBytes = port.parts[part].stepBytes();
    for (int64_t sample = 0; sample < sampleRange.count; ++sample)
      for (int64_t step = 0; step < stepRange.count; ++step)
        std::copy_n(chunk.bytes(sample) + step * partBytes, partBytes,
                    &joined[(sample * stepRange.count + step) * stepBytes + offset]);
    offset += partBytes;
  }
  return {joined.data(), stepRange.count * stepBytes};
}

} // namespace snncc::formats
