// `bench`: times the model from dense input in memory to the readout in memory.
#include "runtime/runner/Commands.h"
#include "runtime/runner/Console.h"
#include "runtime/runner/Evaluate.h"
#include "runtime/runner/Json.h"

#include <algorithm>
#include <chrono>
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
};

Timing measure(const Model &model, io::InputFile &input, const Options &options) {
  const io::InputWindow dense = input.read({0, input.samples()}, {0, input.steps()});
  const int64_t chunk = std::min(options.chunk.value_or(input.steps()), input.steps());
  const int64_t stepBytes = inputStepBytes();
  Session session(model, options, std::min(options.batch.value_or(kDefaultBatch), input.samples()),
                  options.input.value_or(kRandomSource));
  const Seconds best = timeBestPass([&] {
    forEachRange(input.samples(), session.batch(), [&](io::Range samples) {
      session.start(samples);
      forEachRange(input.steps(), chunk, [&](io::Range steps) {
        session.advance({dense.bytes(samples.first) + steps.first * stepBytes, dense.sampleStride},
                        steps.count);
      });
      session.read();
    });
  });
  return {best.count() / static_cast<double>(input.samples()), session.batch(), session.threads()};
}

} // namespace

ExitCode bench(const Options &options) {
  Model model(options);
  io::InputFile input =
      options.input
          ? io::InputFile(*options.input, inputPort(), options.format)
          : io::InputFile(randomSpikes(options.batch.value_or(kDefaultBatch)), inputPort());
  const auto [perSample, batch, threads] =
      model.withFallback([&] { return measure(model, input, options); });

  const char *isa = snncc_model_isa(model.get());
  if (options.json) {
    const Json json = Json::object({{"device", model.device()},
                                    {"isa", model.isOnGpu() ? Json() : Json(isa)},
                                    {"threads", threads},
                                    {"batch", batch},
                                    {"samples", input.samples()},
                                    {"steps", input.steps()},
                                    {"seconds_per_sample", perSample}});
    print(json.text(), "\n");
  } else {
    print(withDigits(perSample * 1e6, 3), " us per sample, ", withDigits(1 / perSample, 3),
          " samples per second\n  ", io::counted(input.samples(), "sample"), " of ",
          io::counted(input.steps(), "step"), ", batch ", batch, ", ", model.device(),
          model.isOnGpu() ? "" : io::concat(" (", isa, ")"), ", ", io::counted(threads, "thread"),
          "\n");
  }
  return ExitCode::Done;
}

} // namespace snncc::runner
