#include "runtime/formats/array/Sequences.h"

#include <cassert>

namespace snncc::formats {

Sequences::Sequences(Array array, int64_t stepRank)
    : source(std::move(array)), rows(source, source.rank() - stepRank),
      width(elementCount(std::span(source.shape()).last(stepRank))) {}

Sequences::Sequences(Array array, int64_t stepRank, Layout layout)
    : Sequences(std::move(array), stepRank) {
  if (source.rank() == stepRank + 1) {
    time = axis(0);
    return;
  }
  assert(source.rank() == stepRank + 2);
  batch = axis(layout == Layout::BatchFirst ? 0 : 1);
  time = axis(layout == Layout::BatchFirst ? 1 : 0);
}

Sequences Sequences::ofSingleSteps(Array array, int64_t stepRank) {
  assert(array.rank() <= stepRank + 1);
  Sequences sequences(std::move(array), stepRank);
  if (sequences.source.rank() > stepRank)
    sequences.batch = sequences.axis(0);
  return sequences;
}

bool Sequences::isPlain() const {
  return rows.isPlain() && (time.size == 1 || time.stride == width * sizeOf(source.dtype()));
}

template <typename T> bool Sequences::read(Range sampleRange, Range stepRange, T *out) {
  assert(sampleRange.end() <= samples() && stepRange.end() <= steps());
  bool fits = true;
  const auto start = [&](int64_t sample, int64_t step) {
    return address(sampleRange.first + sample, stepRange.first + step);
  };
  const auto store = [&](int64_t sample, int64_t step, const uint8_t *data, int64_t count = 1) {
    fits &= convert(source.dtype(), data,
                    std::span(out + (sample * stepRange.count + step) * width, count * width));
  };
  // Walk the file in the order in which it is stored.
  if (isPlain()) {
    for (int64_t sample = 0; sample < sampleRange.count; ++sample)
      store(sample, 0, start(sample, 0), stepRange.count);
  } else if (batch.stride > time.stride || sampleRange.count == 1) {
    for (int64_t sample = 0; sample < sampleRange.count; ++sample)
      rows.forEach(start(sample, 0), stepRange.count, time.stride,
                   [&](int64_t step, const uint8_t *data) { store(sample, step, data); });
  } else {
    for (int64_t step = 0; step < stepRange.count; ++step)
      rows.forEach(start(0, step), sampleRange.count, batch.stride,
                   [&](int64_t sample, const uint8_t *data) { store(sample, step, data); });
  }
  return fits;
}

template bool Sequences::read(Range, Range, uint8_t *);
template bool Sequences::read(Range, Range, float *);
template bool Sequences::read(Range, Range, double *);

} // namespace snncc::formats
