#include "tests/unit/runtime/AllocationCounter.h"
#include "tests/unit/runtime/ToySession.h"

#include <array>

namespace snncc::test {
namespace {

TEST_CASE("events: they give what their raster gives, wherever they are cut") {
  // Two events share a channel, one lies on a step's edge, and a gap outlasts the session's raster.
  const std::vector<Event> events{{0, 1}, {999, 0}, {1000, 2}, {3500, 5}, {30'000'000, 3}};
  Spikes raster(30'002 * kToyInputs);
  raster[0] = raster[kToyInputs + 1] = raster[3 * kToyInputs + 2] = 1;
  raster[30'000 * kToyInputs + 1] = 1;
  const Session dense;
  dense.run(1, raster);

  const auto cut = events.begin() + GENERATE(0, 1, 2, 4, 5);
  const Session session({.binning = &kToyBinning});
  session.push({events.begin(), cut});
  session.push({cut, events.end()});
  CHECK(session.steps() == 30'000);
  CHECK(snncc_session_pending_events(session.handle) == 1);
  REQUIRE(snncc_session_advance_to(session.handle, 30'002) == SNNCC_OK);
  CHECK(snncc_session_pending_events(session.handle) == 0);
  CHECK(session.read(1) == dense.read(1));
}

TEST_CASE("events: many in a step give their raster, with a crop and a clock that wraps") {
  constexpr int64_t kSteps = 40;
  constexpr int64_t kStart = (int64_t{1} << 32) - 20'500;
  snncc_binning binning = kToyBinning;
  binning.origin = SNNCC_ORIGIN_FIRST;
  binning.crop_width = kToyInputs;
  binning.crop_height = 1;
  binning.crop_left = 2;
  // Every tenth event is kept, and the others lie to the left of the crop.
  std::vector<Event> events;
  Spikes raster(kSteps * kToyInputs);
  for (int64_t time = 0; time < kSteps * 1000; time += 20) {
    const int64_t input = time / 1000 % kToyInputs;
    const bool isKept = time % 200 == 100;
    events.emplace_back((kStart + time) % (int64_t{1} << 32), isKept ? 2 + input : 1);
    raster[time / 1000 * kToyInputs + input] = 1;
  }
  const Session dense;
  dense.run(1, raster);

  const Session session({.binning = &binning});
  CHECK(session.push(events, 30) == 30 * 50);
  session.push({events.begin() + 30 * 50, events.end()});
  CHECK(snncc_session_pending_events(session.handle) == 50);
  CHECK(snncc_session_clipped_events(session.handle) == kSteps * 4);
  REQUIRE(snncc_session_advance_to(session.handle, kSteps) == SNNCC_OK);
  CHECK(session.read(1) == dense.read(1));
}

TEST_CASE("events: a crop needs a size, and must lie on the sensor") {
  snncc_binning binning = kToyBinning;
  binning.crop_left = 1;
  binning.crop_height = 1;
  binning.crop_width = GENERATE(0, -1, 2 * kToyInputs);
  CHECK(Session({.binning = &binning}).created != SNNCC_OK);
}

TEST_CASE("events: a limit stops them at the end of a window") {
  const Session session({.binning = &kToyBinning});
  CHECK(session.push({{0, 0}, {7000, 0}, {7001, 0}}, 2) == 1);
  CHECK(session.steps() == 2);
  CHECK(session.read(1) == Floats{1.5, -1.5});
  CHECK(session.push({{7000, 0}, {7001, 0}}, 8) == 2);
  CHECK(session.steps() == 7);
}

TEST_CASE("events: a late one is dropped and counted") {
  const Session session({.binning = &kToyBinning});
  session.push({{1500, 0}, {999, 2}, {1001, 0}});
  REQUIRE(snncc_session_advance_to(session.handle, 2) == SNNCC_OK);
  REQUIRE(snncc_session_advance_to(session.handle, 1) == SNNCC_OK);
  CHECK(session.steps() == 2);
  CHECK(session.read(1) == Floats{1, -1});
  CHECK(snncc_session_late_events(session.handle) == 1);
}

TEST_CASE("events: one that is off the sensor is named, and the session goes on") {
  const Session session({.binning = &kToyBinning});
  const std::array<snncc_event, 3> events{Event(1000, 0), GENERATE(Event(2000, 6), Event(-1, 0)),
                                          Event(3000, 0)};
  size_t taken = 0;
  CHECK(snncc_session_push_events(session.handle, events.data(), 3, SNNCC_NO_STEP_LIMIT, &taken) ==
        SNNCC_ERROR_INPUT);
  CHECK_THAT(snncc_last_error(), StartsWith("toy: error: event 1: "));
  CHECK(taken == 1);
  session.push({{2000, 0}});
  CHECK(session.read(1) == Floats{1, -1});
}

TEST_CASE("events: pending ones bar a window, until a reset drops them") {
  const Session session({.binning = &kToyBinning});
  session.push({{0, 0}});
  const Spikes silence(3);
  CHECK(session.advance({.samples = 1, .steps = 1, .input = silence.data()}) ==
        SNNCC_ERROR_ARGUMENT);
  snncc_session_reset(session.handle);
  session.run(1, silence);
  REQUIRE(snncc_session_advance_to(session.handle, 2) == SNNCC_OK);
  CHECK(session.read(1) == Floats{0, 0});
}

TEST_CASE("events: an overflow is a fault, which a reset clears") {
  const Session session({.binning = &kToyBinning});
  session.push({{0, 0}, {0, 2}, {0, 4}});
  CHECK(snncc_session_advance_to(session.handle, 5) == SNNCC_ERROR_OVERFLOW);
  CHECK(snncc_session_advance_to(session.handle, 5) == SNNCC_ERROR_ARGUMENT);
  snncc_session_reset(session.handle);
  REQUIRE(snncc_session_advance_to(session.handle, 5) == SNNCC_OK);
  CHECK(session.read(1) == Floats{0, 0});
}

TEST_CASE("events: they need a binning that fits") {
  CHECK(snncc_session_advance_to(Session().handle, 1) == SNNCC_ERROR_ARGUMENT);
  CHECK_THAT(snncc_last_error(), ContainsSubstring("--binning"));
  snncc_binning binning = GENERATE(snncc_binning{.width = 6}, snncc_binning{.step_nanoseconds = -1},
                                   snncc_binning{.step_nanoseconds = 1, .width = -6},
                                   snncc_binning{.step_nanoseconds = 1, .clip = 2});
  binning.size = sizeof(binning);
  CHECK(Session({.binning = &binning}).created == SNNCC_ERROR_ARGUMENT);
}

snncc_status offer(const Session &session, Event event) {
  return snncc_session_push_events(session.handle, &event, 1, SNNCC_NO_STEP_LIMIT, nullptr);
}

TEST_CASE("events: their times have the binning's origin and unit") {
  snncc_binning binning = kToyBinning;
  binning.unit_nanoseconds = 1'000'000;
  binning.origin = GENERATE(SNNCC_ORIGIN_FIRST, SNNCC_ORIGIN_FIXED);
  binning.origin_microseconds = binning.origin == SNNCC_ORIGIN_FIXED ? 7'000'000 : 0;
  const Session session({.binning = &binning});
  session.push({{7000, 0}, {7003, 0}});
  CHECK(session.steps() == 3);
}

TEST_CASE("events: a clock that wraps goes on") {
  snncc_binning binning = kToyBinning;
  binning.origin = SNNCC_ORIGIN_FIRST;
  const Session session({.binning = &binning});
  session.push({{(int64_t{1} << 32) - 2000, 0}, {3000, 0}});
  CHECK(session.steps() == 5);
  CHECK(snncc_session_late_events(session.handle) == 0);
}

TEST_CASE("events: no time makes a call hang") {
  const Session session({.binning = &kToyBinning});
  session.push({{0, 0}});
  CHECK(offer(session, {GENERATE(int64_t{100'000'001'000}, INT64_MAX), 0}) == SNNCC_ERROR_INPUT);
  CHECK_THAT(snncc_last_error(), ContainsSubstring("origin") && ContainsSubstring("unit"));
  CHECK(snncc_session_advance_to(session.handle, UINT64_MAX) == SNNCC_ERROR_INPUT);
  CHECK_THAT(snncc_last_error(), ContainsSubstring("origin") && ContainsSubstring("unit"));
  session.push({{1000, 0}});
  CHECK(session.steps() == 1);
}

TEST_CASE("events: many late ones are an error") {
  const Session session({.binning = &kToyBinning});
  session.push({{5000, 0}});
  session.push(std::vector(100, Event(4000, 0)));
  CHECK(offer(session, {4000, 0}) == SNNCC_ERROR_INPUT);
  CHECK_THAT(snncc_last_error(), ContainsSubstring("101 late events"));
}

TEST_CASE("events: a session starts afresh only when it is asked to") {
  snncc_binning binning = kToyBinning;
  binning.steps = 2;
  const std::vector<Event> events{{0, 0}, {2000, 0}, {4000, 0}};
  const Session once({.binning = &binning});
  once.push(events, 2);
  const Session unasked({.binning = &binning});
  unasked.push(events, 4);
  const Session session({.binning = &binning});
  session.push(events, 2);
  const bool keepsReadout = GENERATE(false, true);
  REQUIRE((keepsReadout ? snncc_session_restart_neurons
                        : snncc_session_restart_sample)(session.handle, 0) == SNNCC_OK);
  session.push({events[1], events[2]}, 4);
  CHECK(session.steps() == 4);
  CHECK(session.read(1)[0] == (keepsReadout ? 2 : 1) * once.read(1)[0]);
  CHECK(unasked.read(1)[0] > 2 * once.read(1)[0]);
  CHECK(snncc_session_restart_sample(session.handle, 1) == SNNCC_ERROR_ARGUMENT);
}

TEST_CASE("events: streaming allocates nothing") {
  const Session session({.binning = &kToyBinning});
  const std::array<snncc_event, 2> events{Event(0, 0), Event(50'000'000, 3)};
  std::array<float, kToyOutputs> readout{};
  const size_t before = allocationCount();
  const std::array statuses{
      snncc_session_push_events(session.handle, events.data(), 2, SNNCC_NO_STEP_LIMIT, nullptr),
      snncc_session_advance_to(session.handle, 60'000),
      snncc_session_read(session.handle, 1, readout.data()),
      snncc_session_restart_readout(session.handle)};
  const size_t after = allocationCount();
  CHECK(statuses == std::array{SNNCC_OK, SNNCC_OK, SNNCC_OK, SNNCC_OK});
  CHECK(after == before);
}

} // namespace
} // namespace snncc::test
