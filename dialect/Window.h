// The geometry of convolutions and of pooling.
#pragma once

#include <cstdint>

namespace snncc::snn {

struct WindowAxis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padding = 0; // This is the padding at the start of the axis.

  /// Returns the input position that a tap (a kernel position) of an output reads. It may lie in
  /// the padding.
  int64_t source(int64_t position, int64_t tap) const {
    return position * stride + tap * dilation - padding;
  }
  /// Returns how many positions, padding included, lie between the first and last that are read.
  int64_t reached() const { return source(output - 1, kernel - 1) + padding + 1; }
  bool contains(int64_t position) const { return position >= 0 && position < input; }
};

/// A 1-D window is treated as 2-D, with a single row.
struct Window {
  int64_t inputChannels = 1;
  int64_t outputChannels = 1;
  int64_t groups = 1;
  WindowAxis rows;
  WindowAxis columns;
  /// Whether the input lies in memory channel by channel, rather than pixel by pixel.
  bool channelsFirst = false;

  int64_t inputPixels() const { return rows.input * columns.input; }
  int64_t outputPixels() const { return rows.output * columns.output; }
  int64_t taps() const { return rows.kernel * columns.kernel; }
  int64_t inputsPerGroup() const { return inputChannels / groups; }
  int64_t outputsPerGroup() const { return outputChannels / groups; }
  /// Returns the number of weights of one output channel.
  int64_t depth() const { return taps() * inputsPerGroup(); }
};

} // namespace snncc::snn
