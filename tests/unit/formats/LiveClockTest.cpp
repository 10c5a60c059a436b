#include "runtime/formats/events/LiveClock.h"
#include "tests/unit/Files.h"

namespace snncc::test {
namespace {

using namespace std::chrono_literals;
using formats::Binning, formats::Event, formats::LiveClock;

const Binning kTenMilliseconds{.stepNanoseconds = 10'000'000};

/// Gives one event to the clock, and returns its new time and whether it was overdue.
std::pair<int64_t, bool> send(LiveClock &clock, int64_t time, int64_t openStep,
                              LiveClock::Duration now) {
  Event event{.t = time};
  const bool isOverdue = clock.adopt({&event, 1}, openStep, now) == 1;
  return {event.t, isOverdue};
}

TEST_CASE("live clock: before any event, it is the wall time") {
  const LiveClock clock(kTenMilliseconds, /*firstStep=*/GENERATE(0, 700));
  const int64_t first = clock.stepAt(0ms);
  CHECK_FALSE(clock.hasEvents());
  CHECK(clock.stepAt(9999us) == first);
  CHECK(clock.stepAt(10ms) == first + 1);
  CHECK(clock.timeUntil(first + 5, 12ms) == 38ms);
  CHECK(clock.timeUntil(first + 5, 1h) == 0ms);
}

TEST_CASE("live clock: it follows the latest event, less 50 ms") {
  LiveClock clock(kTenMilliseconds, 0);
  CHECK(send(clock, 5'000'000'000, 30, 304ms) == std::pair<int64_t, bool>(300'000, false));
  CHECK(clock.timeUntil(31, 304ms) == 60ms);
  // The sensor's clock is ahead of the wall's, which it then replaces.
  CHECK(send(clock, 5'000'203'000, 30, 310ms).first == 503'000);
  CHECK(clock.stepAt(366ms) == 50);
  CHECK(clock.stepAt(367ms) == 51);
  // An earlier event does not set it back.
  send(clock, 5'000'100'000, 50, 360ms);
  CHECK(clock.stepAt(367ms) == 51);
}

TEST_CASE("live clock: only an event that is in order is moved to the open step") {
  LiveClock clock(kTenMilliseconds, 0);
  send(clock, 1000, 0, 0ms);
  CHECK(send(clock, 26'000, 9, 1s) == std::pair<int64_t, bool>(90'000, true));
  CHECK(send(clock, 22'000, 9, 1s) == std::pair<int64_t, bool>(90'000, true));
  CHECK(send(clock, 12'000, 9, 1s) == std::pair<int64_t, bool>(11'000, false));
  CHECK(send(clock, 96'000, 9, 1s) == std::pair<int64_t, bool>(95'000, false));
}

TEST_CASE("live clock: times that repeat or fall do not hold it") {
  LiveClock clock(kTenMilliseconds, 0);
  send(clock, 1'000'000, 0, 0ms);
  CHECK(send(clock, 1'000'000, 0, 20ms).first == 0);
  CHECK(send(clock, 999'990, 0, 30ms).first == 0);
  CHECK(send(clock, 7, 0, 40ms) == std::pair<int64_t, bool>(LiveClock::kBeforeStart, false));
  CHECK(clock.timeUntil(1, 40ms) == 20ms);
}

TEST_CASE("live clock: a 32-bit clock may wrap, and no time overflows") {
  LiveClock clock(kTenMilliseconds, 0);
  send(clock, UINT32_MAX - 9, 0, 0ms);
  CHECK(send(clock, 5, 0, 1ms).first == 15);
  CHECK(send(clock, INT64_MIN, 0, 1ms).first == LiveClock::kBeforeStart);
  CHECK(send(clock, INT64_MAX, 0, 1ms).first > INT64_MAX / 2);
  CHECK(clock.timeUntil(1000, 1ms) == 0ms);
}

TEST_CASE("live clock: events that come together get the times that they would get alone") {
  std::vector<Event> events(5000);
  for (int64_t index = 0; index < std::ssize(events); ++index)
    events[index].t = (UINT32_MAX - 60'000 + index * 30 - index % 7 / 6 * 500) & UINT32_MAX;
  LiveClock together(kTenMilliseconds, 0);
  send(together, events.front().t, 0, 0ms);
  LiveClock alone = together;
  std::vector<Event> adopted = events;
  int64_t overdue = together.adopt(adopted, 3, 1s);
  CHECK(overdue > 0);
  for (size_t index = 0; index < events.size(); ++index) {
    const auto [time, isOverdue] = send(alone, events[index].t, 3, 1s);
    REQUIRE(adopted[index].t == time);
    overdue -= isOverdue ? 1 : 0;
  }
  CHECK(overdue == 0);
  CHECK(together.timeUntil(99, 1s) == alone.timeUntil(99, 1s));
}

TEST_CASE("live clock: other units count in nanoseconds") {
  LiveClock clock({.stepNanoseconds = 1500, .unit = formats::TimeUnit::Second}, 0);
  CHECK(send(clock, 77, 3, 0ms).first == 4500);
  CHECK(clock.timeUntil(4, 50ms) == 1500ns);
}

} // namespace
} // namespace snncc::test
