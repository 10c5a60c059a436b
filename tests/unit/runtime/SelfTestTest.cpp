#include "runtime/core/SelfTest.h"

#include "runtime/core/Error.h"
#include "runtime/core/SelfTestInput.h"
#include "runtime/cpu/CpuDevice.h"
#include "tests/unit/Files.h"
#include "tests/unit/runtime/ToyProgram.h"

#include <cmath>
#include <functional>
#include <numeric>

namespace snncc::test {
namespace {

/// The CPU, but for what it says of its state, and for when it overflows.
struct Flaws {
  std::function<float(size_t sample, float value)> state = [](size_t, float v) { return v; };
  size_t stepsBeforeOverflow = SIZE_MAX;
  bool isReproducible = true;
};

class FlawedExecutor final : public core::Executor {
public:
  FlawedExecutor(std::unique_ptr<Executor> real, const Flaws &flaws)
      : real(std::move(real)), flaws(flaws) {}

  std::optional<core::Fault> advance(const core::Work &work) override {
    steps = work.steps + (work.resumedSamples ? steps : 0);
    if (steps > flaws.stepsBeforeOverflow)
      return core::Fault{0, abi::kFaultFirstLayer};
    return real->advance(work);
  }
  void readState(size_t sample, std::span<float> values) override {
    real->readState(sample, values);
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
};

class FlawedDevice final : public core::Device {
public:
  FlawedDevice(const Toy &toy, const Flaws &flaws)
      : real(cpu::makeDevice(toy.program, 0, toy.weights)), flaws(flaws) {}

  const char *name() const override { return "cuda:0"; }
  bool isReproducible() const override { return flaws.isReproducible; }
  std::unique_ptr<core::Executor>
  makeExecutor(const core::ExecutorOptions &options) const override {
    return std::make_unique<FlawedExecutor>(real->makeExecutor(options), flaws);
  }

private:
  std::unique_ptr<Device> real;
  const Flaws &flaws;
};

std::string verdict(const Flaws &tested, const Flaws &trusted = {}) {
  const Toy toy;
  try {
    core::selfTest(toy.program, FlawedDevice(toy, tested), FlawedDevice(toy, trusted));
    return "passed";
  } catch (const core::Error &error) {
    CHECK(error.status == SNNCC_ERROR_DEVICE);
    return error.what();
  }
}

// The toy overflows on the saturated last sample, which must be checked all the same.
TEST_CASE("self-test: one wrong bit of state fails it") {
  CHECK(verdict({}) == "passed");
  const auto nudgeLast = [](size_t sample, float value) {
    return sample + 1 == core::kSelfTestSamples ? std::nextafter(value, 9.0F) : value;
  };
  CHECK_THAT(verdict({.state = nudgeLast}),
             StartsWith("cuda:0: error: the self-test failed: 1 of 9 samples are wrong; in sample "
                        "8, element 1 of state 'v' of layer 'hidden' is "));
}

TEST_CASE("self-test: any two NaNs in state are equal") {
  const Flaws nan{.state = [](size_t, float) { return NAN; }};
  CHECK(verdict({.state = [](size_t, float) { return -NAN; }}, nan) == "passed");
  CHECK(verdict(nan) != "passed");
}

TEST_CASE("self-test: a device that is not reproducible must be close on most samples") {
  const auto offBy = [](float error, size_t samples) {
    return verdict(
        {.state = [=](size_t sample, float v) { return sample < samples ? v + error : v; },
         .isReproducible = false});
  };
  CHECK(offBy(9e-4F, 9) == "passed");
  CHECK(offBy(0.1F, 2) == "passed");
  CHECK_THAT(offBy(0.1F, 3), ContainsSubstring("3 of 9 samples"));
  CHECK(offBy(NAN, 3) != "passed");
}

TEST_CASE("self-test: a model that overflows on any input is still checked") {
  const Flaws soon{.stepsBeforeOverflow = 3};
  CHECK(verdict(soon, soon) == "passed");
  CHECK_THAT(verdict(soon), ContainsSubstring("a neuron overflowed"));
  CHECK_THAT(verdict({.state = [](size_t, float v) { return v + 1; }}, soon),
             ContainsSubstring("9 of 9 samples"));

  const Flaws atOnce{.stepsBeforeOverflow = 0};
  CHECK(verdict(atOnce, atOnce) == "passed");
  CHECK_THAT(verdict({}, atOnce), ContainsSubstring("did not overflow"));
}

TEST_CASE("self-test: its input goes from sparse to saturated") {
  const auto spikesIn = [](size_t sample, int damping) {
    const std::vector<uint8_t> input =
        core::selfTestInput({.kind = SNNCC_KIND_SPIKES, .elements = 100}, sample, 10, damping);
    return std::accumulate(input.begin(), input.end(), 0);
  };
  CHECK(spikesIn(0, 0) > 0);
  CHECK(spikesIn(0, 0) < 50);
  CHECK(spikesIn(core::kSelfTestSamples - 1, 0) == 1000);
  CHECK(spikesIn(core::kSelfTestSamples - 1, core::kSilence) == 0);
}

} // namespace
} // namespace snncc::test
