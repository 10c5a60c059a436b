// Takes an input file through the model, a chunk at a time, in memory that does not grow with it.
#pragma once

#include "runtime/runner/evaluate/Batches.h"
#include "runtime/runner/evaluate/Description.h"

#include <functional>

namespace snncc::runner {

/// Some steps of some samples, as the model took them and what it gave.
struct Chunk {
  Range samples;
  Range steps;
  /// The order of the frames in `output` and `probes`.
  Layout layout = Layout::BatchFirst;
  InputChunk input;
  std::span<const float> output;
  /// This is empty unless the observer wants probes.
  std::span<const float> probes;

  int64_t frames() const { return samples.count * steps.count; }

  /// `index` counts the chunk's frames in the order in which they are stored.
  std::span<const float> frame(const Layer &layer, int64_t index) const {
    const std::span<const float> all = layer.probe ? probes : output;
    return all.subspan(index * (std::ssize(all) / frames()) + layer.offset, layer.channels);
  }

  std::span<const float> frame(const Layer &layer, int64_t sample, int64_t step) const {
    const int64_t row = sample - samples.first;
    const int64_t column = step - steps.first;
    return frame(layer, layout == Layout::BatchFirst ? row * steps.count + column
                                                     : column * samples.count + row);
  }

  /// Calls `visit(firstInArray, inChunk)` for each run of frames that are also adjacent in an
  /// array of all samples and steps, whose two leading axes are given.
  void forEachRun(const Shape &leading, auto visit) const {
    const bool isBatchFirst = layout == Layout::BatchFirst;
    const Range outer = isBatchFirst ? samples : steps;
    const Range inner = isBatchFirst ? steps : samples;
    if (inner.count == leading[1])
      return visit(outer.first * leading[1], Range{0, frames()});
    for (int64_t row = 0; row < outer.count; ++row)
      visit((outer.first + row) * leading[1] + inner.first, Range{row * inner.count, inner.count});
  }
};

struct Observer {
  /// Each function gets every step, chunk by chunk. Without any, no per-step output is computed.
  std::vector<std::function<void(const Chunk &)>> onChunk;
  bool wantsProbes = false;
  Layout layout = Layout::BatchFirst;
  /// Gets [samples][output elements] after a batch's last step, if it is set.
  std::function<void(Range samples, std::span<const float> readouts)> onReadouts;
};

/// The observer sees each chunk once, even if the model falls back to the CPU on the way.
void evaluate(LoadedModel &model, InputFile &input, const BatchOptions &options,
              const Observer &observer);

/// Evaluates just the first steps of one sample.
void evaluateSample(LoadedModel &model, InputFile &input, int64_t sample, int64_t steps,
                    const BatchOptions &options, const Observer &observer);

/// Returns the two leading axes of an array that holds the output of every step.
Shape batchAndTime(const InputFile &input);

} // namespace snncc::runner
