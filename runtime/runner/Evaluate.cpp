#include "runtime/runner/Evaluate.h"

#include <algorithm>
#include <cmath>

namespace snncc::runner {
namespace {

struct WindowSize {
  int64_t samples;
  int64_t steps;
};

/// Windows are small enough to stay in the cache between being read, run and written, and large
/// enough to keep each thread busy. Whole samples come first, because they are written in one
/// piece.
WindowSize windowForCpu(const io::InputFile &input, const Options &options) {
  constexpr int64_t kBytesPerThread = 1 << 20;
  constexpr int64_t kFewestSamplesPerThread = 2;
  constexpr int64_t kMostSamplesPerThread = 128;
  constexpr int64_t kFewestSteps = 64;

  const int64_t threads =
      std::min<int64_t>(options.threads.value_or(snncc_available_cores()), input.samples());
  const int64_t stepsPerThread =
      kBytesPerThread / (inputStepBytes() + outputElements() * int64_t{sizeof(float)});

  const int64_t longest = std::min(options.chunk.value_or(input.steps()), input.steps());
  const int64_t samplesPerThread =
      std::clamp(stepsPerThread / longest, kFewestSamplesPerThread, kMostSamplesPerThread);
  const int64_t samples =
      std::min(options.batch.value_or(threads * samplesPerThread), input.samples());
  if (options.chunk)
    return {samples, longest};
  const int64_t fitting = stepsPerThread * std::min(threads, samples) / samples;
  return {samples, std::min(std::max(fitting, kFewestSteps), longest)};
}

/// A GPU needs hundreds of samples to be busy, and pays for each window with copies and launches.
WindowSize windowForGpu(const io::InputFile &input, const Options &options) {
  constexpr int64_t kBytes = 128 << 20;
  constexpr int64_t kFewestSamples = 256;
  constexpr int64_t kMostSamples = 1024;

  const int64_t rows = kBytes / (inputStepBytes() + outputElements() * int64_t{sizeof(float)});
  const int64_t longest = std::min(options.chunk.value_or(input.steps()), input.steps());
  const int64_t samples =
      std::min(options.batch.value_or(std::clamp(rows / longest, kFewestSamples, kMostSamples)),
               input.samples());
  return {samples, options.chunk ? longest : std::clamp<int64_t>(rows / samples, 1, longest)};
}

/// Remembers how much the observer has seen, so that it can go on where a device failed.
class Evaluation {
public:
  Evaluation(io::InputFile &input, const Options &options, const Observer &observer)
      : input(input), options(options), observer(observer) {}

  void finishOn(const Model &model) {
    // A batch of which the observer has seen a part keeps its shape.
    if (seenSteps == 0)
      size = model.isOnGpu() ? windowForGpu(input, options) : windowForCpu(input, options);
    Session session(model, options, size.samples, *options.input);
    size.samples = session.batch();
    output.resize(observer.onSteps ? size.samples * size.steps * outputElements() : 0);

    while (seenSamples < input.samples()) {
      const io::Range samples{seenSamples, std::min(size.samples, input.samples() - seenSamples)};
      session.start(samples);
      forEachRange(input.steps(), size.steps,
                   [&](io::Range steps) { advance(session, samples, steps); });
      observer.onReadouts(samples, session.read());
      seenSamples = samples.end();
      seenSteps = 0;
    }
  }

private:
  void advance(Session &session, io::Range samples, io::Range steps) {
    const io::InputWindow window = input.read(samples, steps);
    if (!observer.onSteps || steps.first < seenSteps)
      return session.advance(window, steps.count);
    const int64_t width = outputElements();
    session.advance(window, steps.count,
                    observer.layout == io::Layout::BatchFirst
                        ? StepOutput{output.data(), steps.count * width, width}
                        : StepOutput{output.data(), width, samples.count * width});
    observer.onSteps(samples, steps, std::span(output).first(samples.count * steps.count * width));
    seenSteps = steps.end();
  }

  io::InputFile &input;
  const Options &options;
  const Observer &observer;
  WindowSize size{};
  std::vector<float> output;
  int64_t seenSamples = 0;
  /// Of the batch after those samples.
  int64_t seenSteps = 0;
};

} // namespace

void evaluate(Model &model, io::InputFile &input, const Options &options,
              const Observer &observer) {
  Evaluation evaluation(input, options, observer);
  model.withFallback([&] { evaluation.finishOn(model); });
}

int64_t classOf(std::span<const float> readout) {
  const auto isLess = [](float a, float b) { return !std::isnan(a) && (std::isnan(b) || a < b); };
  return std::ranges::max_element(readout, isLess) - readout.begin();
}

io::Shape batchAndTime(const io::InputFile &input, io::Layout layout) {
  return layout == io::Layout::BatchFirst ? io::Shape{input.samples(), input.steps()}
                                          : io::Shape{input.steps(), input.samples()};
}

} // namespace snncc::runner
