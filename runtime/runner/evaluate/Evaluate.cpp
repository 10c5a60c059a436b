#include "runtime/runner/evaluate/Evaluate.h"

#include "runtime/support/Progress.h"

#include <algorithm>

namespace snncc::runner {
namespace {

/// The part of the input that is evaluated.
struct Job {
  Range samples;
  int64_t steps;
  /// The bytes that a chunk holds for one step of one sample.
  int64_t frameBytes;
};

struct ChunkSize {
  int64_t samples;
  int64_t steps;
};

/// Chunks are small enough to stay in the cache between being read, run and written, and large
/// enough to keep each thread busy. Whole samples come first, because they are written in one
/// piece.
ChunkSize chunkForCpu(const Job &job, const BatchOptions &options) {
  constexpr int64_t kBytesPerThread = 1 << 20;
  constexpr int64_t kFewestSamplesPerThread = 2;
  constexpr int64_t kMostSamplesPerThread = 128;
  constexpr int64_t kFewestSteps = 64;

  const int64_t threads =
      std::min<int64_t>(options.threads.value_or(snncc_available_cores()), job.samples.count);
  const int64_t stepsPerThread = kBytesPerThread / job.frameBytes;

  const int64_t longest = std::min(options.chunk.value_or(job.steps), job.steps);
  const int64_t samplesPerThread =
      std::clamp(stepsPerThread / longest, kFewestSamplesPerThread, kMostSamplesPerThread);
  const int64_t samples =
      std::min(options.batch.value_or(threads * samplesPerThread), job.samples.count);
  if (options.chunk)
    return {samples, longest};
  const int64_t fitting = stepsPerThread * std::min(threads, samples) / samples;
  return {samples, std::min(std::max(fitting, kFewestSteps), longest)};
}

/// A GPU needs hundreds of samples to be busy, and pays for each chunk with copies and launches.
ChunkSize chunkForGpu(const Job &job, const BatchOptions &options) {
  constexpr int64_t kBytes = 128 << 20;
  constexpr int64_t kFewestSamples = 256;
  constexpr int64_t kMostSamples = 1024;

  const int64_t rows = kBytes / job.frameBytes;
  const int64_t longest = std::min(options.chunk.value_or(job.steps), job.steps);
  const int64_t samples =
      std::min(options.batch.value_or(std::clamp(rows / longest, kFewestSamples, kMostSamples)),
               job.samples.count);
  return {samples, options.chunk ? longest : std::clamp<int64_t>(rows / samples, 1, longest)};
}

/// Remembers how much the observer has seen, so that it can go on where a device failed.
class Evaluation {
public:
  Evaluation(InputFile &input, Range samples, int64_t steps, const BatchOptions &options,
             const Observer &observer)
      : input(input), options(options), observer(observer), outputWidth(outputElements()),
        probeWidth(observer.wantsProbes ? description().probe_elements : 0),
        job{samples, steps, inputStepBytes() + (outputWidth + probeWidth) * int64_t{sizeof(float)}},
        progress("running", samples.count * steps), nextSample(samples.first) {}

  void finishOn(LoadedModel &model) {
    model.withFallback([&] { resume(model); });
  }

private:
  void resume(const LoadedModel &model) {
    // A batch of which the observer has seen a part keeps its shape.
    if (seenSteps == 0)
      size = model.isOnGpu() ? chunkForGpu(job, options) : chunkForCpu(job, options);
    Batches batches(model, options, size.samples, input.path());
    size.samples = batches.batch();
    const int64_t frames = observer.onChunk.empty() ? 0 : size.samples * size.steps;
    output.resize(frames * outputWidth);
    probes.resize(frames * probeWidth);

    while (nextSample < job.samples.end()) {
      const Range samples{nextSample, std::min(size.samples, job.samples.end() - nextSample)};
      batches.start({input.firstSample() + samples.first, samples.count});
      for (Range steps; steps.end() < job.steps;) {
        steps = {steps.end(), std::min(size.steps, job.steps - steps.end())};
        advance(batches, samples, steps);
        progress.update((samples.first - job.samples.first) * job.steps +
                        samples.count * steps.end());
      }
      if (observer.onReadouts)
        observer.onReadouts(samples, batches.read());
      nextSample = samples.end();
      seenSteps = 0;
    }
  }

  void advance(Batches &batches, Range samples, Range steps) {
    Chunk chunk{.samples = samples,
                .steps = steps,
                .layout = observer.layout,
                .input = input.read(samples, steps)};
    if (observer.onChunk.empty() || steps.first < seenSteps)
      return batches.advance(chunk.input, steps.count);

    const auto place = [&](std::vector<float> &buffer, int64_t width) -> StepOutput {
      if (width == 0)
        return {};
      return observer.layout == Layout::BatchFirst
                 ? StepOutput{buffer.data(), steps.count * width, width}
                 : StepOutput{buffer.data(), width, samples.count * width};
    };
    batches.advance(chunk.input, steps.count, place(output, outputWidth),
                    place(probes, probeWidth));
    chunk.output = std::span(output).first(chunk.frames() * outputWidth);
    chunk.probes = std::span(probes).first(chunk.frames() * probeWidth);
    for (const auto &observe : observer.onChunk)
      observe(chunk);
    seenSteps = steps.end();
  }

  InputFile &input;
  const BatchOptions &options;
  const Observer &observer;
  int64_t outputWidth;
  int64_t probeWidth;
  Job job;
  Progress progress;
  ChunkSize size{};
  std::vector<float> output;
  std::vector<float> probes;
  int64_t nextSample;
  /// The number of steps that the observer has seen of the unfinished batch.
  int64_t seenSteps = 0;
};

} // namespace

void evaluate(LoadedModel &model, InputFile &input, const BatchOptions &options,
              const Observer &observer) {
  Evaluation(input, {0, input.samples()}, input.steps(), options, observer).finishOn(model);
}

void evaluateSample(LoadedModel &model, InputFile &input, int64_t sample, int64_t steps,
                    const BatchOptions &options, const Observer &observer) {
  Evaluation(input, {sample, 1}, steps, options, observer).finishOn(model);
}

Shape batchAndTime(const InputFile &input) {
  return input.format().layout == Layout::BatchFirst ? Shape{input.samples(), input.steps()}
                                                     : Shape{input.steps(), input.samples()};
}

} // namespace snncc::runner
