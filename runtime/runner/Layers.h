// The frames that can be seen while the model runs: its outputs and its probes.
#pragma once

#include "runtime/include/snncc.h"
#include "runtime/io/InputArray.h"

namespace snncc::runner {

struct Layer {
  /// Always has a name, which is "output" for an output without one.
  io::Port port;
  /// Null for an output.
  const snncc_probe *probe = nullptr;
  /// Where its values begin among those of all probes, or of all outputs.
  int64_t offset = 0;
  int64_t channels = 0;

  const std::string &name() const { return port.name; }
  bool isReal() const { return port.kind == io::ValueKind::Real; }
  /// A probe can have the output's values too.
  bool isOutput() const { return !probe || probe->is_output; }
};

Layer layerOf(const snncc_probe &probe);
std::vector<Layer> outputLayers();

/// The probes that have a name, upstream first.
std::vector<Layer> probedLayers();

/// Those, and then the outputs that none of them stands for.
std::vector<Layer> visibleLayers();

/// Some steps of some samples, as the model took them and what it gave.
struct Window {
  io::Range samples;
  io::Range steps;
  /// The order of the frames in `output` and `probes`.
  io::Layout layout = io::Layout::BatchFirst;
  io::InputWindow input;
  std::span<const float> output;
  /// Empty unless they were asked for.
  std::span<const float> probes;

  int64_t frames() const { return samples.count * steps.count; }

  /// `index` counts the window's frames in the order in which they are stored.
  std::span<const float> frame(const Layer &layer, int64_t index) const {
    const std::span<const float> all = layer.probe ? probes : output;
    return all.subspan(index * (std::ssize(all) / frames()) + layer.offset, layer.channels);
  }

  std::span<const float> frame(const Layer &layer, int64_t sample, int64_t step) const {
    const int64_t row = sample - samples.first;
    const int64_t column = step - steps.first;
    return frame(layer, layout == io::Layout::BatchFirst ? row * steps.count + column
                                                         : column * samples.count + row);
  }

  /// Calls `visit(firstInArray, inWindow)` for each run of frames that are also adjacent in an
  /// array of all samples and steps, whose two leading axes are given.
  void forEachRun(const io::Shape &leading, auto visit) const {
    const bool isBatchFirst = layout == io::Layout::BatchFirst;
    const io::Range outer = isBatchFirst ? samples : steps;
    const io::Range inner = isBatchFirst ? steps : samples;
    if (inner.count == leading[1])
      return visit(outer.first * leading[1], io::Range{0, frames()});
    for (int64_t row = 0; row < outer.count; ++row)
      visit((outer.first + row) * leading[1] + inner.first,
            io::Range{row * inner.count, inner.count});
  }
};

} // namespace snncc::runner
