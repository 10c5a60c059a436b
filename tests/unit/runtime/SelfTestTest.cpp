#include "runtime/device/selftest/SelfTest.h"

#include "runtime/device/cpu/CpuDevice.h"
#include "runtime/device/selftest/Plan.h"
#include "runtime/device/selftest/Stimulus.h"
#include "runtime/support/Error.h"
#include "tests/unit/Files.h"
#include "tests/unit/runtime/ToyProgram.h"

#include <cmath>
#include <functional>
#include <numeric>
#include <set>

namespace snncc::test {
namespace {

constexpr runtime::Tiling kTiling{
    .tileSamples = 8, .tileRows = 32, .blockSamples = 64, .blockRows = 128, .blockSteps = 16};

/// The CPU, but for what it says of its state, and for when it overflows.
struct Flaws {
  std::function<float(size_t sample, float value)> state = [](size_t, float v) { return v; };
  /// The state is only flawed after such work.
  std::function<bool(const runtime::Chunk &)> strikes = [](const runtime::Chunk &) { return true; };
  size_t stepsBeforeOverflow = SIZE_MAX;
  bool isReproducible = true;
};

class FlawedExecutor final : public runtime::Executor {
public:
  FlawedExecutor(std::unique_ptr<Executor> real, const Flaws &flaws)
      : real(std::move(real)), flaws(flaws) {}

  std::optional<runtime::Fault> advance(const runtime::Chunk &work) override {
    steps = work.steps + (work.resumedSamples ? steps : 0);
    if (steps > flaws.stepsBeforeOverflow)
      return runtime::Fault{0, abi::kFaultFirstLayer};
    isStruck = flaws.strikes(work);
    return real->advance(work);
  }
  void readState(size_t sample, std::span<float> values) override {
    real->readState(sample, values);
    if (isStruck)
      values.back() = flaws.state(sample, values.back());
  }
  void writeState(size_t sample, std::span<const float> values,
                  std::span<const double> summary) override {
    real->writeState(sample, values, summary);
  }
  void restartSummaries(size_t samples) override { real->restartSummaries(samples); }
  const double *summary(size_t sample) override { return real->summary(sample); }
  size_t threads() const override { return 1; }

private:
  std::unique_ptr<Executor> real;
  const Flaws &flaws;
  size_t steps = 0;
  bool isStruck = false;
};

class FlawedDevice final : public runtime::Device {
public:
  FlawedDevice(const Toy &toy, const Flaws &flaws)
      : real(runtime::cpu::makeDevice(toy.program, 0, toy.weights.arrays)), flaws(flaws) {}

  const char *name() const override { return "cuda:0"; }
  bool isReproducible() const override { return flaws.isReproducible; }
  runtime::Tiling tiling() const override { return kTiling; }
  std::unique_ptr<runtime::Executor>
  makeExecutor(const runtime::ExecutorOptions &options) const override {
    return std::make_unique<FlawedExecutor>(real->makeExecutor(options), flaws);
  }

private:
  std::unique_ptr<Device> real;
  const Flaws &flaws;
};

std::string verdict(const Flaws &tested, const Flaws &trusted = {}) {
  const Toy toy;
  try {
    runtime::selfTest(toy.program, FlawedDevice(toy, tested), FlawedDevice(toy, trusted));
    return "passed";
  } catch (const Error &error) {
    CHECK(error.status == SNNCC_ERROR_DEVICE);
    return error.what();
  }
}

auto offBy(float error, size_t firstSample = 0) {
  return [=](size_t sample, float value) {
    return sample >= firstSample ? value + error * std::max(std::abs(value), 1.0F) : value;
  };
}

// The toy overflows on a fierce sample such as the ninth, which must be checked all the same.
TEST_CASE("self-test: one wrong bit of state fails it") {
  CHECK(verdict({}) == "passed");
  const auto nudgeNinth = [](size_t sample, float value) {
    return sample == 8 ? std::nextafter(value, INFINITY) : value;
  };
  CHECK_THAT(
      verdict({.state = nudgeNinth}),
      StartsWith("cuda:0: error: the self-test failed: 1 of 9 samples are wrong after 3 "
                 "steps at once; in sample 8, element 1 of state 'v' of layer 'hidden' is "));
}

TEST_CASE("self-test: it goes past each size of the device's tiling, and starts in every way") {
  using Work = const runtime::Chunk &;
  const auto strikes = GENERATE(
      as<bool (*)(Work)>(), [](Work work) { return work.samples > kTiling.blockSamples; },
      [](Work work) { return work.samples * work.steps > kTiling.blockRows && work.steps > 2; },
      [](Work work) {
        return work.samples > kTiling.tileSamples && work.steps > 2 * kTiling.blockSteps;
      },
      [](Work work) { return work.steps == kTiling.blockSteps; },
      [](Work work) { return work.steps > kTiling.blockSteps && !work.records(); },
      [](Work work) { return work.steps == 1; },
      [](Work work) { return work.resumedSamples > 0 && work.resumedSamples < work.samples; });
  CHECK_THAT(verdict({.state = offBy(1), .strikes = strikes}), ContainsSubstring("are wrong"));
}

TEST_CASE("self-test: it tries every reduction") {
  std::set<abi::Reduction> tried;
  for (const runtime::Trial &trial : runtime::planSelfTest(Toy().program, kTiling))
    tried.insert(trial.reduction);
  CHECK(tried == std::set{abi::Reduction::Sum, abi::Reduction::Max, abi::Reduction::Last});
}

TEST_CASE("self-test: too much work is cut down, but not to a single tile") {
  const runtime::Tiling vast{.tileSamples = 8,
                             .tileRows = 9'000'000,
                             .blockSamples = 1'000'000'000,
                             .blockSteps = 1'000'000'000};
  const std::vector<runtime::Trial> trials = runtime::planSelfTest(Toy().program, vast);
  size_t mostRows = 0;
  for (const runtime::Trial &trial : trials) {
    CHECK(trial.samples > vast.tileSamples);
    for (const runtime::Leg &leg : trial.legs)
      mostRows = std::max(mostRows, trial.samples * leg.steps);
  }
  CHECK(mostRows > vast.tileRows);
  CHECK(mostRows < 2 * vast.tileRows);
}

TEST_CASE("self-test: any two NaNs in state are equal") {
  const Flaws nan{.state = [](size_t, float) { return NAN; }};
  CHECK(verdict({.state = [](size_t, float) { return -NAN; }}, nan) == "passed");
  CHECK(verdict(nan) != "passed");
}

TEST_CASE("self-test: a device that is not reproducible must be close to the CPU") {
  const auto scaled = [](float factor) {
    return verdict({.state = [=](size_t, float v) { return v * factor; }, .isReproducible = false});
  };
  CHECK(scaled(1.0001F) == "passed");
  CHECK_THAT(scaled(1.1F), ContainsSubstring("of 9 samples are wrong"));
  CHECK(scaled(NAN) != "passed");
}

TEST_CASE("self-test: a device that is not reproducible must round alike in every tile") {
  CHECK_THAT(verdict({.state = offBy(1e-6F, 8), .isReproducible = false}),
             ContainsSubstring("1 of 9 samples are wrong"));
  CHECK_THAT(verdict({.state = offBy(1e-6F),
                      .strikes = [](const runtime::Chunk &work) { return work.steps > 8; },
                      .isReproducible = false}),
             ContainsSubstring("9 of 9 samples are wrong"));
}

TEST_CASE("self-test: a model that overflows on any input is still checked") {
  const Flaws soon{.stepsBeforeOverflow = 3};
  CHECK(verdict(soon, soon) == "passed");
  CHECK_THAT(verdict(soon), ContainsSubstring("a neuron overflowed"));
  CHECK_THAT(verdict({.state = offBy(1)}, soon), ContainsSubstring("9 of 9 samples"));

  const Flaws atOnce{.stepsBeforeOverflow = 0};
  CHECK(verdict(atOnce, atOnce) == "passed");
  CHECK_THAT(verdict({}, atOnce), ContainsSubstring("did not overflow"));
}

TEST_CASE("self-test: its input goes from sparse to dense") {
  const auto spikesIn = [](size_t sample, int damping) {
    std::vector<uint8_t> input;
    runtime::Stimulus(sample, damping)
        .addInput({.kind = SNNCC_KIND_SPIKES, .elements = 100}, 100, input);
    REQUIRE(input.size() == 10'000);
    return std::accumulate(input.begin(), input.end(), 0);
  };
  CHECK(spikesIn(0, 0) > 0);
  CHECK(spikesIn(0, 0) < 2'000);
  CHECK(spikesIn(runtime::kStrengths - 1, 0) > 5'000);
  CHECK(spikesIn(runtime::kStrengths - 1, runtime::kSilence) == 0);
}

} // namespace
} // namespace snncc::test
