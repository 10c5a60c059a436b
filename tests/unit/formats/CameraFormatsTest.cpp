// What holds for every camera format: events come back, however the input is cut or arrives.
#include "tests/unit/formats/CameraFiles.h"

#include <catch2/generators/catch_generators_range.hpp>

namespace snncc::test {
namespace {

using formats::CameraPipe;

struct Format {
  std::string name;
  std::function<Encoded(const Events &)> encode;
  /// The stored times wrap after this many bits. It is zero if they only count the time between.
  int clockBits;
  formats::SensorSize sensor = kDavis;
};

const std::vector<Format> &allFormats() {
  static const std::vector<Format> kFormats{
      {"evt2.raw", [](const Events &events) { return evt2(events); }, 34},
      {"evt3.raw", [](const Events &events) { return evt3(events); }, 24},
      {"x.dat", [](const Events &events) { return dat(events); }, 32},
      {"x.es", eventStream, 0},
      {"dvs128.aedat", [](const Events &events) { return dvs128(events); }, 32, {128, 128}},
      {"davis.aedat", [](const Events &events) { return davis(events); }, 32},
      {"version3.aedat", [](const Events &events) { return aedat3(events); }, 31},
      {"plain.aedat4", [](const Events &events) { return aedat4(events); }, 52},
      {"lz4.aedat4", [](const Events &events) { return aedat4(events, {.compression = 2}); }, 52},
      {"zstd.aedat4", [](const Events &events) { return aedat4(events, {.compression = 4}); }, 52}};
  return kFormats;
}

TEST_CASE("cameras: every format gives back random events, under any name", "[cameras]") {
  const Format format = GENERATE(from_range(allFormats()));
  const size_t count = GENERATE(0, 1, 255, 256, 257, 20'000);
  const std::string name = GENERATE_REF(format.name, "/dev/stdin", "X.RAW.copy");
  CAPTURE(format.name, count, name);
  const Events events = randomEvents(count, format.sensor, 1000, 300);
  const Decoded decoded = readFile(name, format.encode(events).bytes);
  REQUIRE(decoded.events == events);
  REQUIRE(decoded.sensor == format.sensor);
  REQUIRE(decoded.notes.empty());
}

TEST_CASE("cameras: a clock that wraps many times keeps rising", "[cameras]") {
  const Format format = GENERATE(from_range(allFormats()));
  CAPTURE(format.name);
  const int64_t range = format.clockBits > 0 ? int64_t{1} << format.clockBits : 1000;
  const Events events = randomEvents(400, format.sensor, range - 3, range / 3);
  REQUIRE(events.back()[0] > 5 * range);
  REQUIRE(readFile(format.name, format.encode(events).bytes).events == events);
}

TEST_CASE("cameras: only a fall by over half of the clock's range is a wrap", "[cameras]") {
  constexpr int64_t kHalf = int64_t{1} << 31;
  const Events events{{5, 0, 0, 0},          {kHalf + 10, 0, 0, 0},     {10, 0, 0, 0},
                      {kHalf + 11, 0, 0, 0}, {2 * kHalf + 10, 0, 0, 0}, {2 * kHalf + 4, 0, 0, 0}};
  REQUIRE(readFile("x.dat", dat(events).bytes).events == events);
}

TEST_CASE("cameras: the low time of EVT3 steps back without a wrap", "[cameras]") {
  const Events events{{8190, 2, 1, 1}, {8187, 4, 1, 0}, {4097, 6, 1, 0}, {8193, 8, 2, 1}};
  REQUIRE(readFile("x.raw", evt3(events).bytes).events == events);
}

TEST_CASE("cameras: a file that is cut anywhere gives its whole parts", "[cameras]") {
  const Format format = GENERATE(from_range(allFormats()));
  const Events events = randomEvents(40, format.sensor, 1000, 3000);
  const Encoded file = format.encode(events);
  for (size_t size = 1; size < file.bytes.size(); ++size) {
    CAPTURE(format.name, size);
    const auto read = [&] { return readFile(format.name, file.bytes.substr(0, size)); };
    if (size < file.eventsUpTo.begin()->first) {
      try {
        const Decoded decoded = read();
        REQUIRE(decoded.events.empty());
      } catch (const Error &error) {
        REQUIRE(error.subject() == format.name);
      }
      continue;
    }
    const auto [wholeBytes, wholeEvents] = *std::prev(file.eventsUpTo.upper_bound(size));
    const Decoded decoded = read();
    REQUIRE(decoded.events == Events(events.begin(), events.begin() + wholeEvents));
    REQUIRE(decoded.notes.size() == (size == wholeBytes ? 0 : 1));
    if (size != wholeBytes)
      REQUIRE_THAT(decoded.notes[0], ContainsSubstring("incomplete, and was dropped (" +
                                                       std::to_string(size - wholeBytes)));
  }
}

TEST_CASE("cameras: a packet of AEDAT 4 may be much larger than the one before", "[cameras]") {
  const int32_t compression = GENERATE(0, 1, 3);
  const Events events = randomEvents(200'000, kDavis, 0, 3);
  for (const size_t packetEvents : {8'191, 16'382, 16'383, 200'000})
    REQUIRE(readFile("x.aedat4", aedat4(events, {compression, packetEvents}).bytes).events ==
            events);
}

struct Pause {};

TEST_CASE("cameras: a pipe gives each event as soon as it is whole", "[cameras]") {
  const CameraPipe format = GENERATE(CameraPipe::Evt2, CameraPipe::Evt3, CameraPipe::Events);
  const bool hasHeader = GENERATE(false, true) && format != CameraPipe::Events;
  const size_t piece = GENERATE(1, 3, 13, 5000);
  const Events events = randomEvents(2000, kDavis, (1 << 24) - 9000, 50);
  const Encoded file = format == CameraPipe::Events ? faeryRecords(events)
                       : format == CameraPipe::Evt2 ? (hasHeader ? evt2(events) : evt2(events, ""))
                                                    : (hasHeader ? evt3(events) : evt3(events, ""));
  // Once the header is read, the supply throws ahead of every piece, as a live one does in a lull.
  size_t sent = 0;
  bool mayPause = false;
  bool hasPaused = false;
  const auto supply = [&](std::span<char> room) {
    hasPaused = mayPause && !hasPaused;
    if (hasPaused)
      throw Pause();
    const size_t count = file.bytes.copy(room.data(), piece, sent);
    sent += count;
    return count;
  };
  const auto reader = formats::readCameraPipe("-", format, supply);
  REQUIRE(reader->sensor() == (hasHeader ? std::optional(kDavis) : std::nullopt));
  mayPause = true;

  Events decoded;
  for (bool hasEnded = false; !hasEnded;) {
    try {
      const std::span<const formats::Event> more = reader->next();
      for (const auto [t, x, y, p] : more)
        decoded.push_back({t, x, y, p});
      hasEnded = more.empty();
    } catch (const Pause &) {
      REQUIRE(decoded.size() == std::prev(file.eventsUpTo.upper_bound(sent))->second);
    }
  }
  REQUIRE(decoded == events);
  REQUIRE(reader->notes().empty());
}

} // namespace
} // namespace snncc::test
