#include "runtime/io/InputFile.h"

#include "runtime/io/Text.h"

namespace snncc::io {
namespace {

int64_t bytesOf(ValueKind kind) { return kind == ValueKind::Real ? sizeof(float) : 1; }

std::string describeExtent(const InputArray &array) {
  return concat(counted(array.samples(), "sample"), " of ", counted(array.steps(), "step"));
}

} // namespace

InputFile::InputFile(const std::string &path, const Port &port, InputFormat format)
    : valueBytes(bytesOf(port.kind)) {
  const std::span<const Port> parts = port.arrays();
  for (Array &stored : readArrays(path, port, "input")) {
    const Port &part = parts[arrays.size()];
    const InputArray &array = arrays.emplace_back(std::move(stored), part, format);
    if (array.samples() != totalSamples() || array.steps() != steps())
      throw Error(path,
                  concat("array ", quote(part.name), " has ", describeExtent(array), ", but ",
                         quote(parts.front().name), " has ", describeExtent(arrays.front())),
                  "all inputs need the same samples and steps");
  }
  select(path, format.samples);
}

InputFile::InputFile(Array array, const Port &port, InputFormat format)
    : valueBytes(bytesOf(port.kind)) {
  arrays.emplace_back(array, port, format);
  select(array.origin().file, format.samples);
}

void InputFile::select(const std::string &path, const std::optional<SampleRange> &range) {
  const auto [first, end] = range.value_or(SampleRange());
  if (first >= totalSamples())
    throw Error(path, concat("--samples starts at ", first, ", but the input has ",
                             counted(totalSamples(), "sample")));
  selected = {first, std::min(end, totalSamples()) - first};
}

int64_t InputFile::channels() const {
  int64_t total = 0;
  for (const InputArray &array : arrays)
    total += array.channels();
  return total;
}

InputWindow InputFile::read(Range sampleRange, Range stepRange) {
  sampleRange.first += selected.first;
  if (arrays.size() == 1)
    return arrays.front().read(sampleRange, stepRange);

  const int64_t stepBytes = channels() * valueBytes;
  joined.resize(sampleRange.count * stepRange.count * stepBytes);
  int64_t offset = 0;
  for (InputArray &array : arrays) {
    const InputWindow window = array.read(sampleRange, stepRange);
    const int64_t partBytes = array.channels() * valueBytes;
    for (int64_t sample = 0; sample < sampleRange.count; ++sample)
      for (int64_t step = 0; step < stepRange.count; ++step)
        std::copy_n(window.bytes(sample) + step * partBytes, partBytes,
                    &joined[(sample * stepRange.count + step) * stepBytes + offset]);
    offset += partBytes;
  }
  return {joined.data(), stepRange.count * stepBytes};
}

} // namespace snncc::io
