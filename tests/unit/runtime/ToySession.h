// A session of the toy, through the C API.
#pragma once

#include "runtime/include/snncc.h"
#include "tests/unit/Files.h"
#include "tests/unit/runtime/ToyProgram.h"

#include <random>

namespace snncc::test {

using Floats = std::vector<float>;
using Spikes = std::vector<uint8_t>;

/// Steps of a millisecond, and two of the sensor's channels for each input.
inline constexpr snncc_binning kToyBinning{
    .size = sizeof(snncc_binning), .step_nanoseconds = 1'000'000, .width = 2 * kToyInputs};

/// One of a sensor that is a row of channels.
struct Event : snncc_event {
  Event(int64_t time, int64_t channel) : snncc_event{.t = time, .x = channel} {}
};

/// Outlives its model's handle and its weight file, as any session may.
class Session {
public:
  explicit Session(snncc_session_options options = {}, const ToyWeights &weights = {}) {
    const Folder folder;
    const std::string path = folder.write("toy.snnw", weights.serialize());
    const snncc_model_options modelOptions{.size = sizeof(modelOptions),
                                           .weights_path = path.c_str()};
    snncc_model *model = nullptr;
    REQUIRE(snncc_model_load(&modelOptions, &model) == SNNCC_OK);
    options.size = sizeof(options);
    created = snncc_session_create(model, &options, &handle);
    snncc_model_release(model);
  }
  Session(const Session &) = delete;
  ~Session() { snncc_session_release(handle); }

  snncc_status advance(snncc_window window) const {
    window.size = sizeof(window);
    return snncc_session_advance(handle, &window);
  }

  /// Gives the output of every step.
  Floats run(size_t samples, const Spikes &spikes) const {
    const size_t steps = spikes.size() / kToyInputs / samples;
    Floats output(samples * steps * kToyOutputs);
    REQUIRE(advance({.samples = samples,
                     .steps = steps,
                     .input = spikes.data(),
                     .output = output.data()}) == SNNCC_OK);
    return output;
  }

  Floats read(size_t samples) const {
    Floats readouts(samples * kToyOutputs);
    REQUIRE(snncc_session_read(handle, samples, readouts.data()) == SNNCC_OK);
    return readouts;
  }

  /// Gives the number that were taken.
  size_t push(const std::vector<Event> &given, uint64_t limit = SNNCC_NO_STEP_LIMIT) const {
    const std::vector<snncc_event> events(given.begin(), given.end());
    size_t taken = 0;
    REQUIRE(snncc_session_push_events(handle, events.data(), events.size(), limit, &taken) ==
            SNNCC_OK);
    return taken;
  }

  uint64_t steps() const { return snncc_session_steps(handle, 0); }

  snncc_status created;
  snncc_session *handle = nullptr;
};

/// At most one spike a step, so that nothing overflows.
inline Spikes randomSpikes(size_t steps) {
  std::mt19937 random(steps);
  Spikes spikes(steps * kToyInputs);
  for (size_t step = 0; step < steps; ++step)
    spikes[step * kToyInputs + random() % kToyInputs] = random() % 2;
  return spikes;
}

} // namespace snncc::test
