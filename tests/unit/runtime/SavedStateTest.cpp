#include "tests/unit/runtime/ToySession.h"

#include <zlib.h>

#include <cmath>

namespace snncc::test {
namespace {

std::string save(const Session &session) {
  std::string state(snncc_session_state_size(session.handle), '\0');
  size_t size = 0;
  REQUIRE(snncc_session_save(session.handle, state.data(), state.size(), &size) == SNNCC_OK);
  return state.substr(0, size);
}

snncc_status restore(const Session &session, const std::string &state) {
  return snncc_session_restore(session.handle, state.data(), state.size());
}

/// Ends the bytes with their checksum.
std::string sealed(const std::string &bytes) {
  return bytes + raw(std::vector{static_cast<uint32_t>(
                     crc32_z(0, reinterpret_cast<const uint8_t *>(bytes.data()), bytes.size()))});
}

/// Version 2, spelled out: one sample after 2 steps, a late event and a pending one.
struct Fields {
  uint32_t version = 2;
  uint64_t signature = kToySignature;
  uint64_t samples = 1;
  uint64_t readoutSteps = 2;
  float pendingSpike = 1;
  /// The one part that is optional.
  std::string history;

  std::string bytes() const {
    return sealed("SNNS" + raw(std::vector{version}) +
                  raw<uint64_t>({120 + history.size(), signature, samples, 0, 1'000'000, 1, 1, 2,
                                 readoutSteps}) +
                  raw<double>({1.5, -1.5}) + raw<float>({0.5, -0.5, 0, pendingSpike, 0}) + history);
  }
};

TEST_CASE("saved state: version 2 is written and read byte for byte") {
  const Session session({.binning = &kToyBinning});
  session.push({{0, 0}, {2000, 2}, {1999, 2}});
  // The fields of EventHistory, in their order.
  const std::string history = raw<int64_t>({1000, 3, 0, 0, 1999, 0, 1, 2, 0, 1, 1, 1, 0, 1, 0});
  CHECK(save(session) == Fields{.history = history}.bytes());

  const Session resumed({.readout = SNNCC_READOUT_MEAN, .binning = &kToyBinning});
  REQUIRE(restore(resumed, Fields{.history = GENERATE_COPY(std::string(), history)}.bytes()) ==
          SNNCC_OK);
  CHECK(snncc_session_late_events(resumed.handle) == 1);
  REQUIRE(snncc_session_advance_to(resumed.handle, 3) == SNNCC_OK);
  CHECK(resumed.read(1).front() == (1 + 0.5 + 2.25) / 3);
}

TEST_CASE("saved state: samples go on as they would have, in place of what was there") {
  const size_t readout = GENERATE(SNNCC_READOUT_MEAN, SNNCC_READOUT_MAX);
  const Session session({.max_samples = 3, .readout = readout});
  session.run(2, randomSpikes(20));
  session.run(1, randomSpikes(7));

  const Session resumed({.max_samples = 4, .readout = readout});
  resumed.run(4, randomSpikes(8));
  REQUIRE(restore(resumed, save(session)) == SNNCC_OK);
  CHECK(resumed.run(3, randomSpikes(9)) == session.run(3, randomSpikes(9)));
  CHECK(resumed.read(3) == session.read(3));
  CHECK(save(resumed) == save(session));
}

TEST_CASE("saved state: that of a fresh session clears a fault") {
  const Session session;
  const std::string fresh = save(session);
  const Spikes all(3, 1);
  REQUIRE(session.advance({.samples = 1, .steps = 1, .input = all.data()}) == SNNCC_ERROR_OVERFLOW);
  std::string room(snncc_session_state_size(session.handle), '\0');
  size_t size = 0;
  CHECK(snncc_session_save(session.handle, room.data(), room.size(), &size) ==
        SNNCC_ERROR_ARGUMENT);
  REQUIRE(restore(session, fresh) == SNNCC_OK);
  CHECK(snncc_session_save(session.handle, room.data(), fresh.size() - 1, &size) ==
        SNNCC_ERROR_ARGUMENT);
  CHECK(session.run(1, {1, 0, 0}) == Floats{1, -1});
}

TEST_CASE("saved state: any flipped bit or lost byte is refused, and changes nothing") {
  const Session session({.binning = &kToyBinning});
  session.run(1, randomSpikes(5));
  const std::string before = save(session);
  const std::string state = Fields().bytes();
  for (size_t byte = 0; byte < state.size(); ++byte) {
    std::string flipped = state;
    flipped[byte] = static_cast<char>(flipped[byte] ^ 1 << byte % 8);
    CHECK(restore(session, flipped) == SNNCC_ERROR_STATE);
    CHECK(restore(session, state.substr(0, byte)) == SNNCC_ERROR_STATE);
  }
  CHECK(restore(session, state + "x") == SNNCC_ERROR_STATE);
  CHECK(save(session) == before);
}

TEST_CASE("saved state: a sound checksum excuses nothing") {
  const auto [fields, cause] = GENERATE(table<Fields, std::string>({
      {{.version = 3}, "has format version 3, which is newer than this program's 2"},
      {{.version = 1, .signature = 1}, "snncc upgrade MODEL.mlir OLD.state -o NEW.state"},
      {{.signature = 1}, "belongs to another model"},
      {{.samples = uint64_t{1} << 61 | 1}, "contradicts itself"},
      {{.readoutSteps = 3}, "counts of steps are impossible"},
      {{.pendingSpike = 2}, "holds 2, not a whole number from 0 to 1"},
      {{.pendingSpike = NAN}, "holds NaN"},
  }));
  CHECK(restore(Session({.binning = &kToyBinning}), fields.bytes()) == SNNCC_ERROR_STATE);
  CHECK_THAT(snncc_last_error(), ContainsSubstring(cause));
}

TEST_CASE("saved state: the session must fit it") {
  const auto refusal = [](const Session &session, const std::string &state) {
    CHECK(restore(session, state) == SNNCC_ERROR_STATE);
    return std::string(snncc_last_error());
  };
  CHECK_THAT(refusal(Session(), Fields().bytes()), ContainsSubstring("has no binning"));
  const snncc_binning slower{.size = sizeof(slower), .step_nanoseconds = 2'000'000};
  CHECK_THAT(refusal(Session({.binning = &slower}), Fields().bytes()),
             ContainsSubstring("step=0.001, but the session has step=0.002"));

  const Session pair({.max_samples = 2});
  pair.run(2, randomSpikes(2));
  CHECK_THAT(refusal(Session(), save(pair)), ContainsSubstring("has 2 samples"));
  const Session maxima({.max_samples = 2, .readout = SNNCC_READOUT_MAX});
  CHECK_THAT(refusal(maxima, save(pair)), ContainsSubstring("sum or mean, not max"));

  pair.run(1, {1, 0, 0});
  REQUIRE(snncc_session_restart_readout(pair.handle) == SNNCC_OK);
  REQUIRE(restore(maxima, save(pair)) == SNNCC_OK);
  const Floats next = maxima.run(1, {1, 0, 0});
  CHECK(maxima.read(1) == next);
}

TEST_CASE("saved state: its values go from one session to another") {
  const Session first;
  const Session second;
  Floats values(kToyOutputs);
  CHECK(snncc_session_get_state(first.handle, values.data()) == SNNCC_ERROR_ARGUMENT);
  first.run(1, randomSpikes(9));
  CHECK(snncc_session_get_state(first.handle, nullptr) == SNNCC_ERROR_ARGUMENT);
  CHECK(snncc_session_set_state(second.handle, nullptr) == SNNCC_ERROR_ARGUMENT);
  REQUIRE(snncc_session_get_state(first.handle, values.data()) == SNNCC_OK);
  REQUIRE(values != Floats(kToyOutputs));
  REQUIRE(snncc_session_set_state(second.handle, values.data()) == SNNCC_OK);
  CHECK(second.run(1, randomSpikes(5)) == first.run(1, randomSpikes(5)));
}

TEST_CASE("saved state: a nudge raises each voltage by a share of its size") {
  const Session session;
  Floats values{4, -2};
  REQUIRE(snncc_session_set_state(session.handle, values.data()) == SNNCC_OK);
  REQUIRE(snncc_session_nudge(session.handle, 0, 0.25) == SNNCC_OK);
  REQUIRE(snncc_session_get_state(session.handle, values.data()) == SNNCC_OK);
  CHECK(values == Floats{5, -1.5});
  CHECK(snncc_session_nudge(session.handle, 1, 0.25) == SNNCC_ERROR_ARGUMENT);
}

} // namespace
} // namespace snncc::test
