// Takes an input file through the model, a window at a time, in memory that does not grow with it.
#pragma once

#include "runtime/runner/Layers.h"
#include "runtime/runner/Session.h"

#include <functional>

namespace snncc::runner {

struct Observer {
  /// Each gets every step, window by window. Without any, the steps' output is not computed.
  std::vector<std::function<void(const Window &)>> onWindow;
  bool wantsProbes = false;
  /// Of the windows.
  io::Layout layout = io::Layout::BatchFirst;
  /// Gets [samples][output elements] after a batch's last step, if it is set.
  std::function<void(io::Range samples, std::span<const float> readouts)> onReadouts;
};

/// The observer sees each window once, even if the model falls back to the CPU on the way.
void evaluate(Model &model, io::InputFile &input, const Options &options, const Observer &observer);

/// The same for just the first steps of one sample.
void evaluateSample(Model &model, io::InputFile &input, int64_t sample, int64_t steps,
                    const Options &options, const Observer &observer);

/// Cuts 0 to `total` into ranges of `size`, of which the last may be shorter.
void forEachRange(int64_t total, int64_t size, auto visit) {
  for (int64_t first = 0; first < total; first += size)
    visit(io::Range{first, std::min(size, total - first)});
}

/// The leading axes of the output at every step.
io::Shape batchAndTime(const io::InputFile &input, io::Layout layout);

} // namespace snncc::runner
