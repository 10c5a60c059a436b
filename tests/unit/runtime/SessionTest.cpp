#include "tests/unit/runtime/AllocationCounter.h"
#include "tests/unit/runtime/ToySession.h"

#include <bit>
#include <cfenv>
#include <cmath>
#include <thread>

namespace snncc::test {
namespace {

TEST_CASE("session: each readout summarises the steps since the reset") {
  const auto [readout, expected] = GENERATE(table<size_t, Floats>({
      {SNNCC_READOUT_SUM, {1.75, -1.75}},
      {SNNCC_READOUT_MEAN, {static_cast<float>(1.75 / 3), static_cast<float>(-1.75 / 3)}},
      {SNNCC_READOUT_MAX, {1, -0.25}},
      {SNNCC_READOUT_LAST, {0.25, -0.25}},
  }));
  const Session session({.readout = readout});
  session.run(1, {0, 1, 1});
  REQUIRE(snncc_session_reset(session.handle) == SNNCC_OK);
  CHECK(session.run(1, {1, 0, 0, 0, 0, 0}) == Floats{1, -1, 0.5, -0.5});
  CHECK(session.run(1, {0, 0, 0}) == Floats{0.25, -0.25});
  CHECK(session.read(1) == expected);
}

TEST_CASE("session: a restarted readout covers the steps since, and the neurons go on") {
  const auto [readout, expected] = GENERATE(table<size_t, Floats>({
      {SNNCC_READOUT_MEAN, {0.375, -0.375}},
      {SNNCC_READOUT_MAX, {0.5, -0.25}},
  }));
  const Session session({.readout = readout});
  session.run(1, {1, 0, 0});
  REQUIRE(snncc_session_restart_readout(session.handle) == SNNCC_OK);
  Floats unread(2);
  CHECK(snncc_session_read(session.handle, 1, unread.data()) == SNNCC_ERROR_ARGUMENT);
  session.run(1, Spikes(6));
  CHECK(session.read(1) == expected);
  CHECK(snncc_session_steps(session.handle, 0) == 3);
  CHECK(snncc_session_readout_steps(session.handle, 0) == 2);
  CHECK(snncc_session_steps(session.handle, 1) == 0);
}

TEST_CASE("session: threads and chunks change no bit") {
  constexpr size_t kSamples = 37;
  constexpr size_t kSteps = 100;
  const Spikes spikes = randomSpikes(kSamples * kSteps);
  const Session whole({.max_samples = kSamples, .threads = 1});
  const Floats expected = whole.run(kSamples, spikes);

  const size_t chunk = GENERATE(1, 37, 100);
  const Session session({.max_samples = kSamples, .threads = GENERATE(1U, 2U, 7U)});
  Floats output(expected.size());
  for (size_t step = 0; step < kSteps; step += chunk)
    REQUIRE(session.advance({.samples = kSamples,
                             .steps = std::min(chunk, kSteps - step),
                             .input = &spikes[step * kToyInputs],
                             .input_sample_stride = kSteps * kToyInputs,
                             .output = &output[step * kToyOutputs],
                             .output_sample_stride = kSteps * kToyOutputs * sizeof(float)}) ==
            SNNCC_OK);
  CHECK(output == expected);
  CHECK(session.read(kSamples) == whole.read(kSamples));
}

TEST_CASE("session: strides give time-first input and output") {
  const Spikes spikes{1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0};
  Floats output(8);
  REQUIRE(Session({.max_samples = 2})
              .advance({.samples = 2,
                        .steps = 2,
                        .input = spikes.data(),
                        .input_sample_stride = 3,
                        .input_step_stride = 6,
                        .output = output.data(),
                        .output_sample_stride = 8,
                        .output_step_stride = 16}) == SNNCC_OK);
  CHECK(output == Floats{1, -1, 0, 0, 0.5, -0.5, 1, -1});
}

TEST_CASE("session: samples may take different numbers of steps") {
  const Session session({.max_samples = 2, .readout = SNNCC_READOUT_MEAN});
  session.run(1, {1, 0, 0});
  session.run(2, {0, 0, 0, 1, 0, 0});
  CHECK(session.read(2) == Floats{0.75, -0.75, 1, -1});
}

TEST_CASE("session: the lowest faulty sample is reported until the reset") {
  constexpr size_t kSamples = 200;
  const Session session({.max_samples = kSamples, .threads = GENERATE(1U, 5U)});
  Spikes spikes(kSamples * kToyInputs);
  std::fill(spikes.begin() + 61 * kToyInputs, spikes.end(), 1);
  const snncc_window window{.samples = kSamples, .steps = 1, .input = spikes.data()};
  for (int round = 0; round < 50; ++round) {
    REQUIRE(session.advance(window) == SNNCC_ERROR_OVERFLOW);
    CHECK_THAT(snncc_last_error(), ContainsSubstring("sample 61: a neuron of layer 'hidden'"));
    CHECK(snncc_session_fault(session.handle)->sample == 61);
    CHECK(session.advance(window) == SNNCC_ERROR_ARGUMENT);
    snncc_session_reset(session.handle);
    CHECK(snncc_session_fault(session.handle) == nullptr);
  }
}

TEST_CASE("session: bad input is located from the first step since the reset") {
  const Session session;
  session.run(1, Spikes(9));
  const Spikes spikes{0, 0, 0, 0, 0, 7};
  CHECK(session.advance({.samples = 1, .steps = 2, .input = spikes.data()}) == SNNCC_ERROR_INPUT);
  CHECK_THAT(snncc_last_error(), ContainsSubstring("sample 0, step 4, channel 2 holds 7"));
  CHECK(snncc_session_fault(session.handle)->layer == nullptr);
}

TEST_CASE("session: the caller's rounding mode is neither used nor lost") {
  const Spikes spikes = randomSpikes(640);
  const snncc_session_options options{.max_samples = 16, .readout = SNNCC_READOUT_MEAN};
  const Session plain(options);
  const Floats expected = plain.run(16, spikes);

  REQUIRE(std::fesetround(FE_UPWARD) == 0);
  const Session session(options);
  const Floats output = session.run(16, spikes);
  const Floats readouts = session.read(16);
  const volatile float tiny = 1e-20F;
  const volatile float roundedSum = 1 + tiny;
  std::fesetround(FE_TONEAREST);
  CHECK(roundedSum > 1);
  CHECK(output == expected);
  CHECK(readouts == plain.read(16));
}

#if defined(__x86_64__)
TEST_CASE("session: the caller's flush mode is neither used nor lost") {
  constexpr unsigned kFlushDenormals = 0x8040;
  const Session session({}, {.values = Floats(6, 0x1p-140F)});
  const unsigned callers = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(callers | kFlushDenormals);
  session.run(1, {1, 0, 0, 0, 0, 0});
  const Floats sums = session.read(1);
  const unsigned after = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(callers);
  CHECK((after & kFlushDenormals) == kFlushDenormals);
  CHECK(sums == Floats(2, 0x1.8p-140F));
}
#endif

TEST_CASE("session: a readout has one NaN") {
  const Session session({}, {.values = Floats(6, std::bit_cast<float>(0xffc01234U))});
  session.run(1, {1, 0, 0});
  CHECK(std::bit_cast<uint32_t>(session.read(1).front()) == 0x7fc00000);
}

TEST_CASE("session: advancing allocates nothing, also when the workers must be woken") {
  const Session session({.max_samples = 8, .threads = 3});
  const Spikes spikes = randomSpikes(80);
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  const size_t before = allocationCount();
  const snncc_status status = session.advance({.samples = 8, .steps = 10, .input = spikes.data()});
  const size_t after = allocationCount();
  CHECK(status == SNNCC_OK);
  CHECK(after == before);
}

TEST_CASE("session: there is at most a thread for each sample") {
  CHECK(snncc_session_threads(Session({.threads = 8}).handle) == 1);
  CHECK(snncc_session_threads(Session({.max_samples = 9, .threads = 3}).handle) == 3);
}

TEST_CASE("session: misuse is refused and does no harm") {
  CHECK(Session({.readout = 4}).created == SNNCC_ERROR_ARGUMENT);
  CHECK(Session({.max_samples = SIZE_MAX}).created == SNNCC_ERROR_RESOURCES);

  const Session session;
  const Spikes spikes(6);
  Floats output(4);
  CHECK(session.advance({.samples = 1, .steps = 0}) == SNNCC_OK);
  CHECK(snncc_session_read(session.handle, 1, output.data()) == SNNCC_ERROR_ARGUMENT);
  CHECK(snncc_session_advance(session.handle, nullptr) == SNNCC_ERROR_ARGUMENT);
  CHECK(session.advance({.samples = 1, .steps = 1}) == SNNCC_ERROR_ARGUMENT);
  CHECK(session.advance({.samples = 2, .steps = 1, .input = spikes.data()}) ==
        SNNCC_ERROR_ARGUMENT);
  CHECK(session.advance({.samples = 1,
                         .steps = 1,
                         .input = spikes.data(),
                         .output = output.data(),
                         .output_step_stride = 9}) == SNNCC_ERROR_ARGUMENT);
  CHECK(session.advance(
            {.samples = 1, .steps = 1, .input = spikes.data(), .probes = output.data()}) ==
        SNNCC_ERROR_ARGUMENT);
  CHECK(session.run(1, {1, 0, 0}) == Floats{1, -1});
}

} // namespace
} // namespace snncc::test
