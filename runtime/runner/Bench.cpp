// `bench`: times the model from dense input in memory to the readout in memory, or step by step.
#include "runtime/runner/Commands.h"
#include "runtime/runner/Console.h"
#include "runtime/runner/Evaluate.h"
#include "runtime/runner/Files.h"
#include "runtime/runner/Json.h"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <random>

namespace snncc::runner {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr int64_t kDefaultBatch = 256;
constexpr const char *kRandomSource = "random spikes";

/// Enough samples, even for a batch of one, that the branch predictor cannot learn them.
io::Array randomSpikes(int64_t batch) {
  constexpr int64_t kSteps = 256;
  constexpr int64_t kMostBytes = 256 << 20;
  constexpr unsigned kOneSpikeIn = 10;

  const int64_t fitting = std::max<int64_t>(kMostBytes / (kSteps * inputStepBytes()), 1);
  io::Shape shape = inputPort().shape;
  shape.insert(shape.begin(), {std::min(std::max(batch, kDefaultBatch), fitting), kSteps});
  const auto spikes = std::make_shared<std::vector<uint8_t>>(io::elementCount(shape));
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run must time the same input.
  std::mt19937 random;
  std::ranges::generate(*spikes, [&] { return random() % kOneSpikeIn == 0; });
  return {{kRandomSource}, {*spikes, spikes}, io::DType::UInt8, shape};
}

/// Noise only ever adds time, so the best pass is the truest. The first one warms the caches.
Seconds timeBestPass(auto pass) {
  constexpr Seconds kDuration{0.7};
  constexpr int kFewestPasses = 2;

  const auto deadline = Clock::now() + kDuration;
  pass();
  Seconds best = Seconds::max();
  for (int passes = 0; passes < kFewestPasses || Clock::now() < deadline; ++passes) {
    const auto start = Clock::now();
    pass();
    best = std::min<Seconds>(best, Clock::now() - start);
  }
  return best;
}

struct Timing {
  double secondsPerSample;
  int64_t batch;
  int64_t threads;
  /// With --stream, of each step, sorted.
  std::vector<Seconds> steps;

  double percentile(int percent) const { return steps[(steps.size() - 1) * percent / 100].count(); }
};

Timing measure(const Model &model, io::InputFile &input, const Options &options) {
  const io::InputWindow dense = input.read({0, input.samples()}, {0, input.steps()});
  const int64_t chunk = std::min(options.chunk.value_or(input.steps()), input.steps());
  const int64_t stepBytes = inputStepBytes();
  Session session(model, options, std::min(options.batch.value_or(kDefaultBatch), input.samples()),
                  options.input.value_or(kRandomSource));
  const Seconds best = timeBestPass([&] {
    forEachRange(input.samples(), session.batch(), [&](io::Range samples) {
      session.start({input.firstSample() + samples.first, samples.count});
      forEachRange(input.steps(), chunk, [&](io::Range steps) {
        session.advance({dense.bytes(samples.first) + steps.first * stepBytes, dense.sampleStride},
                        steps.count);
      });
      session.read();
    });
  });
  return {
      best.count() / static_cast<double>(input.samples()), session.batch(), session.threads(), {}};
}

/// Each step goes from its input in memory to its output in memory, and the clock is read twice.
Timing measureSteps(const Model &model, io::InputFile &input, const Options &options) {
  constexpr int64_t kWarmingSteps = 1000;
  constexpr int64_t kTimedSteps = 100'000;
  constexpr int64_t kPiece = 256;
  constexpr Seconds kLongest{5};

  Session session(model, options, 1, options.input.value_or(kRandomSource));
  const int64_t stepBytes = inputStepBytes();
  std::vector<float> output(outputElements());
  std::vector<Seconds> times;
  times.reserve(kWarmingSteps + kTimedSteps + kPiece);
  const auto deadline = Clock::now() + kLongest;
  for (io::Range sample{0, 1}, steps{};
       times.empty() || (times.size() < kWarmingSteps + kTimedSteps && Clock::now() < deadline);) {
    if (steps.end() == input.steps()) {
      sample.first = (sample.first + 1) % input.samples();
      steps = {};
    }
    if (steps.end() == 0)
      session.start({input.firstSample() + sample.first, 1});
    steps = {steps.end(), std::min(kPiece, input.steps() - steps.end())};
    const io::InputWindow piece = input.read(sample, steps);
    for (int64_t step = 0; step < steps.count; ++step) {
      const auto start = Clock::now();
      session.advance({piece.data + step * stepBytes}, 1, {output.data()});
      times.emplace_back(Clock::now() - start);
    }
  }
  times.erase(times.begin(), times.begin() + std::min(kWarmingSteps, std::ssize(times) / 2));
  std::ranges::sort(times);
  const Seconds mean = std::reduce(times.begin(), times.end()) / times.size();
  return {mean.count() * static_cast<double>(input.steps()), 1, session.threads(),
          std::move(times)};
}

std::string microseconds(double seconds) { return withDigits(seconds * 1e6, 3) + " us"; }

} // namespace

ExitCode bench(const Options &given) {
  Options options = given;
  if (options.stream)
    options.device = given.device.value_or("cpu");
  Model model(options);
  options = model.complete(options);
  io::InputFile input =
      options.input
          ? io::InputFile(*options.input, inputPort(), options.format)
          : io::InputFile(randomSpikes(options.batch.value_or(kDefaultBatch)), inputPort());
  const Timing timing = model.withFallback(
      [&] { return (options.stream ? measureSteps : measure)(model, input, options); });
  printNotes(input);

  const char *isa = snncc_model_isa(model.get());
  if (options.json) {
    std::vector<Json::Member> members{{"device", model.device()},
                                      {"isa", model.isOnGpu() ? Json() : Json(isa)},
                                      {"threads", timing.threads},
                                      {"batch", timing.batch},
                                      {"samples", input.samples()},
                                      {"steps", input.steps()},
                                      {"seconds_per_sample", timing.secondsPerSample}};
    if (options.stream)
      members.insert(members.end(), {{"step_p50_seconds", timing.percentile(50)},
                                     {"step_p99_seconds", timing.percentile(99)}});
    print(Json::object(members).text(), "\n");
    return ExitCode::Done;
  }
  if (options.stream)
    print(microseconds(timing.percentile(50)), " per step at the median, ",
          microseconds(timing.percentile(99)), " at the 99th percentile\n");
  else
    print(microseconds(timing.secondsPerSample), " per sample, ",
          withDigits(1 / timing.secondsPerSample, 3), " samples per second\n");
  print("  ", io::counted(input.samples(), "sample"), " of ", io::counted(input.steps(), "step"),
        ", batch ", timing.batch, ", ", model.device(),
        model.isOnGpu() ? "" : io::concat(" (", isa, ")"), ", ",
        io::counted(timing.threads, "thread"), "\n");
  return ExitCode::Done;
}

} // namespace snncc::runner
