#include "runtime/runner/Evaluate.h"

#include "runtime/io/Progress.h"

#include <algorithm>

namespace snncc::runner {
namespace {

/// The part of the input that is evaluated.
struct Work {
  io::Range samples;
  int64_t steps;
  /// Of all that a window holds for one sample and step.
  int64_t frameBytes;
};

struct WindowSize {
  int64_t samples;
  int64_t steps;
};

/// Windows are small enough to stay in the cache between being read, run and written, and large
/// enough to keep each thread busy. Whole samples come first, because they are written in one
/// piece.
WindowSize windowForCpu(const Work &work, const Options &options) {
  constexpr int64_t kBytesPerThread = 1 << 20;
  constexpr int64_t kFewestSamplesPerThread = 2;
  constexpr int64_t kMostSamplesPerThread = 128;
  constexpr int64_t kFewestSteps = 64;

  const int64_t threads =
      std::min<int64_t>(options.threads.value_or(snncc_available_cores()), work.samples.count);
  const int64_t stepsPerThread = kBytesPerThread / work.frameBytes;

  const int64_t longest = std::min(options.chunk.value_or(work.steps), work.steps);
  const int64_t samplesPerThread =
      std::clamp(stepsPerThread / longest, kFewestSamplesPerThread, kMostSamplesPerThread);
  const int64_t samples =
      std::min(options.batch.value_or(threads * samplesPerThread), work.samples.count);
  if (options.chunk)
    return {samples, longest};
  const int64_t fitting = stepsPerThread * std::min(threads, samples) / samples;
  return {samples, std::min(std::max(fitting, kFewestSteps), longest)};
}

/// A GPU needs hundreds of samples to be busy, and pays for each window with copies and launches.
WindowSize windowForGpu(const Work &work, const Options &options) {
  constexpr int64_t kBytes = 128 << 20;
  constexpr int64_t kFewestSamples = 256;
  constexpr int64_t kMostSamples = 1024;

  const int64_t rows = kBytes / work.frameBytes;
  const int64_t longest = std::min(options.chunk.value_or(work.steps), work.steps);
  const int64_t samples =
      std::min(options.batch.value_or(std::clamp(rows / longest, kFewestSamples, kMostSamples)),
               work.samples.count);
  return {samples, options.chunk ? longest : std::clamp<int64_t>(rows / samples, 1, longest)};
}

/// Remembers how much the observer has seen, so that it can go on where a device failed.
class Evaluation {
public:
  Evaluation(io::InputFile &input, io::Range samples, int64_t steps, const Options &options,
             const Observer &observer)
      : input(input), options(options), observer(observer), outputWidth(outputElements()),
        probeWidth(observer.wantsProbes ? description().probe_elements : 0),
        work{samples, steps,
             inputStepBytes() + (outputWidth + probeWidth) * int64_t{sizeof(float)}},
        progress("running", samples.count * steps), nextSample(samples.first) {}

  void finishOn(Model &model) {
    model.withFallback([&] { resume(model); });
  }

private:
  void resume(const Model &model) {
    // A batch of which the observer has seen a part keeps its shape.
    if (seenSteps == 0)
      size = model.isOnGpu() ? windowForGpu(work, options) : windowForCpu(work, options);
    Session session(model, options, size.samples, *options.input);
    size.samples = session.batch();
    const int64_t frames = observer.onWindow.empty() ? 0 : size.samples * size.steps;
    output.resize(frames * outputWidth);
    probes.resize(frames * probeWidth);

    while (nextSample < work.samples.end()) {
      const io::Range samples{nextSample, std::min(size.samples, work.samples.end() - nextSample)};
      session.start({input.firstSample() + samples.first, samples.count});
      for (io::Range steps; steps.end() < work.steps;) {
        steps = {steps.end(), std::min(size.steps, work.steps - steps.end())};
        advance(session, samples, steps);
        progress.update((samples.first - work.samples.first) * work.steps +
                        samples.count * steps.end());
      }
      if (observer.onReadouts)
        observer.onReadouts(samples, session.read());
      nextSample = samples.end();
      seenSteps = 0;
    }
  }

  void advance(Session &session, io::Range samples, io::Range steps) {
    Window window{.samples = samples,
                  .steps = steps,
                  .layout = observer.layout,
                  .input = input.read(samples, steps)};
    if (observer.onWindow.empty() || steps.first < seenSteps)
      return session.advance(window.input, steps.count);

    const auto place = [&](std::vector<float> &buffer, int64_t width) -> StepOutput {
      if (width == 0)
        return {};
      return observer.layout == io::Layout::BatchFirst
                 ? StepOutput{buffer.data(), steps.count * width, width}
                 : StepOutput{buffer.data(), width, samples.count * width};
    };
    session.advance(window.input, steps.count, place(output, outputWidth),
                    place(probes, probeWidth));
    window.output = std::span(output).first(window.frames() * outputWidth);
    window.probes = std::span(probes).first(window.frames() * probeWidth);
    for (const auto &observe : observer.onWindow)
      observe(window);
    seenSteps = steps.end();
  }

  io::InputFile &input;
  const Options &options;
  const Observer &observer;
  int64_t outputWidth;
  int64_t probeWidth;
  Work work;
  io::Progress progress;
  WindowSize size{};
  std::vector<float> output;
  std::vector<float> probes;
  int64_t nextSample;
  /// Of the batch that begins there.
  int64_t seenSteps = 0;
};

} // namespace

void evaluate(Model &model, io::InputFile &input, const Options &options,
              const Observer &observer) {
  Evaluation(input, {0, input.samples()}, input.steps(), options, observer).finishOn(model);
}

void evaluateSample(Model &model, io::InputFile &input, int64_t sample, int64_t steps,
                    const Options &options, const Observer &observer) {
  Evaluation(input, {sample, 1}, steps, options, observer).finishOn(model);
}

io::Shape batchAndTime(const io::InputFile &input, io::Layout layout) {
  return layout == io::Layout::BatchFirst ? io::Shape{input.samples(), input.steps()}
                                          : io::Shape{input.steps(), input.samples()};
}

} // namespace snncc::runner
