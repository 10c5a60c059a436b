// Views an array as samples that each run over steps.
#pragma once

#include "runtime/formats/array/Array.h"

namespace snncc::formats {

enum class Layout { BatchFirst, TimeFirst };

class Sequences {
public:
  /// The last `stepRank` axes hold one step's channels. The array has one axis before them, for
  /// time, or two, for batch and time.
  Sequences(Array array, int64_t stepRank, Layout layout);

  /// Takes an array without a time axis, such as a readout. It may lack the batch axis too.
  static Sequences ofSingleSteps(Array array, int64_t stepRank);

  const Array &array() const { return source; }
  int64_t samples() const { return batch.size; }
  int64_t steps() const { return time.size; }
  int64_t channels() const { return width; }

  /// Whether each sample is stored as adjacent little-endian elements, [steps][channels].
  bool isPlain() const;

  const uint8_t *address(int64_t sample, int64_t step) const {
    return source.data() + sample * batch.stride + step * time.stride;
  }

  /// The stride is in bytes.
  int64_t sampleStride() const { return batch.stride; }

  /// Fills `out`, [samples][steps][channels], and returns whether all values fit, as `convert`.
  /// `T` is uint8_t, float or double.
  template <typename T> bool read(Range sampleRange, Range stepRange, T *out);

private:
  struct Axis {
    int64_t size = 1;
    int64_t stride = 0;
  };

  Sequences(Array array, int64_t stepRank);
  Axis axis(int index) const { return {source.shape()[index], source.strides()[index]}; }

  Array source;
  RowReader rows;
  Axis batch;
  Axis time;
  int64_t width;
};

} // namespace snncc::formats
