// Headers as people have them, files that only resemble a camera's, and damaged ones.
#include "tests/unit/formats/CameraFiles.h"

namespace snncc::test {
namespace {

using namespace std::string_literals;
using formats::CameraPipe;
using formats::SensorSize;

Events someEvents() { return randomEvents(20, {128, 128}, 5000, 100); }

void requireRefusal(const std::string &name, const std::string &contents,
                    const std::string &cause) {
  REQUIRE_THROWS_WITH(readFile(name, contents), StartsWith(name) && ContainsSubstring(cause));
}

Decoded readPipe(CameraPipe format, const std::string &contents) {
  const auto supply = [&, sent = size_t{0}](std::span<char> room) mutable {
    const size_t count = contents.copy(room.data(), room.size(), sent);
    sent += count;
    return count;
  };
  return readAll(*formats::readCameraPipe("-", format, supply));
}

TEST_CASE("cameras: the headers of EVT files", "[cameras]") {
  const auto [header, sensor] = GENERATE(table<std::string, std::optional<SensorSize>>({
      {"% evt 3.0\n", std::nullopt},
      {"% evt 3.0 \n% system_ID 7\n", std::nullopt},
      {"% system_ID 40\n% evt 3.0\n", SensorSize{640, 480}},
      {"% evt 3.0\n% system_ID 49\n", SensorSize{1280, 720}},
      {"% evt 3.0\n% system_ID 49\n% geometry 320x320\n", SensorSize{320, 320}},
      {"% format EVT3\n% geometry 320x240\n% end\n", SensorSize{320, 240}},
      {"% system_ID 49\r\n% Format evt3;width=300;height=200\r\n% END\r\n", SensorSize{300, 200}},
      {"% integrator Soci\xe9t\xe9\n%\n% \n% evt 3.0\n", std::nullopt},
  }));
  CAPTURE(header);
  const Decoded decoded = readFile("X.Raw", evt3(someEvents(), header).bytes);
  REQUIRE(decoded.events == someEvents());
  REQUIRE(decoded.sensor == sensor);
}

TEST_CASE("cameras: data may start as a line of the header does", "[cameras]") {
  // These times make the first bytes "%", "% " and "% \n".
  const int64_t high = GENERATE(0x25, 0x2025, 0xa2025, 0xa25, 0x412025);
  const Events events{{high << 6, 2, 10, 1}, {high << 6 | 41, 4, 10, 0}};
  REQUIRE(readFile("x.raw", evt2(events).bytes).events == events);
  REQUIRE(readPipe(CameraPipe::Evt2, evt2(events, "").bytes).events == events);

  // After its last line, even a whole line is data. It is ignored, as it is ahead of any time.
  REQUIRE(readFile("x.raw", evt3(events, "% evt 3.0\n% end\n% evt 2.0\n").bytes).events.size() ==
          2);
  REQUIRE(readFile("x.raw", evt3(someEvents(), "% evt 3.0\n% \n\0"s).bytes).events == someEvents());

  // The address of these starts with "#", and the second with "#\n".
  for (const Events &first : {Events{{10, 5, 118, 1}}, Events{{10, 345 - 160, 119, 0}}})
    REQUIRE(readFile("x.aedat", davis(first).bytes).events == first);
}

TEST_CASE("cameras: words ahead of the first time are ignored", "[cameras]") {
  const std::string words = raw<uint16_t>({0x0005, 0x2007, 0x6fff, 0x4fff});
  REQUIRE(readPipe(CameraPipe::Evt3, evt3(someEvents(), words).bytes).events == someEvents());
  REQUIRE(readPipe(CameraPipe::Evt2, evt2(someEvents(), pack(0x10000001)).bytes).events ==
          someEvents());
  const Decoded timeless = readPipe(CameraPipe::Evt3, words);
  REQUIRE(timeless.events.empty());
  REQUIRE_THAT(timeless.notes.at(0), ContainsSubstring("no word gives the time"));
}

TEST_CASE("cameras: the headers of .dat files", "[cameras]") {
  const auto [name, header] = GENERATE(table<std::string, std::string>({
      {"x.DAT", ""},
      {"x.dat", "% evt 3.0\n% Version 2\n"},
      {"x.raw", "% Data file containing CD events.\n% Version 2\n"},
      {"x", "% Date 2017-10-31 11:29:21\r\n"},
  }));
  const Decoded decoded = readFile(name, dat(someEvents(), header).bytes);
  REQUIRE(decoded.events == someEvents());
  REQUIRE(!decoded.sensor);
}

TEST_CASE("cameras: the chips of AEDAT", "[cameras]") {
  const Events events = someEvents();
  const std::string lines = "#\r\n# AEChip: ch.unizh.ini.jaer.chip.retina.Tmpdiff128\n"
                            "#<entry key=\"AEChip\" value=\"a:b\"/>\n#End Of ASCII Header\r\n";
  REQUIRE(readFile("x.aedat", dvs128(events, lines).bytes).events == events);
  REQUIRE(readFile("x.aedat", davis({}, "# AEChip: chips.davis.DAVIS240C\r\n").bytes).sensor ==
          SensorSize{240, 180});
  const Decoded unknown = readFile("x.aedat", aedat3(events, "#Source 0: File\r\n").bytes);
  REQUIRE(unknown.events == events);
  REQUIRE(!unknown.sensor);

  requireRefusal("x.aedat", davis(events, "").bytes, "names no AEChip");
  requireRefusal("x.aedat", davis(events, "# AEChip: a.CochleaAMS1c\r\n").bytes, "'CochleaAMS1c'");
  requireRefusal("x.aedat", davis(events, "# AEChip: DAVIS240C\r\n").bytes, "outside the 240x180");
}

TEST_CASE("cameras: of several cameras the first is read, with a note", "[cameras]") {
  const Events events = someEvents();
  const std::string otherSource = pack<int16_t, int16_t>(1, 2) + pack(8, 4, 0, 1, 1, 1, 3, 9);
  const std::string file = GENERATE_REF(
      aedat3(events, "#Source 1: DAVIS346\r\n#Source 2: DVS128\r\n").bytes + otherSource,
      aedat4(events, {.streams = {"IMUS", "EVTS", "EVTS"}}).bytes + aedat4Packet(2, "other", 0));
  const Decoded decoded = readFile("x", file);
  REQUIRE(decoded.events == events);
  REQUIRE(decoded.sensor == kDavis);
  REQUIRE_THAT(decoded.notes.at(0), ContainsSubstring("several cameras"));
}

TEST_CASE("cameras: AEDAT 4 ends where its header says", "[cameras]") {
  const Events events = someEvents();
  const int64_t end = std::ssize(aedat4(events).bytes);
  const Decoded closed = readFile("x", aedat4(events, {.packetsEnd = end}).bytes + "a table");
  REQUIRE(closed.events == events);
  REQUIRE(closed.notes.empty());

  const Decoded cut = readFile("x", aedat4(events, {.packetsEnd = end + 90}).bytes);
  REQUIRE(cut.events == events);
  REQUIRE_THAT(cut.notes.at(0), ContainsSubstring("last 90 bytes of packets are missing"));
  requireRefusal("x", aedat4(events, {.packetsEnd = end - 1}).bytes, "is damaged: it claims");
  requireRefusal("x", aedat4(events, {.packetsEnd = 20}).bytes, "the header is damaged");
}

TEST_CASE("cameras: a format that is not read is named", "[cameras]") {
  const std::string data = pack(0x80000001, 0x10000002);
  requireRefusal("x.raw", "% evt 2.1\n" + data, "EVT 2.1");
  requireRefusal("x.raw", "% evt 2.0\n% format EVT3\n" + data, "'evt 2.0' and 'format EVT3'");
  requireRefusal("x.raw", "% format EVT3;height=2;width=3\n% geometry 640x480\n" + data,
                 "'3x2' and '640x480'");
  requireRefusal("x.raw", "% evt 2.0\n% format EVT21;height=720;width=1280\n" + data, "'EVT21'");
  requireRefusal("x.raw", "% format EVT4\n% end\n" + data, "'EVT4'");
  requireRefusal("x.raw", "% Date 2020-01-01\n" + data, "names no format");
  requireRefusal("x.raw", data, "has no header");
  requireRefusal("x.dat", data, "has no header");
  requireRefusal("x.dat", "% Version 2\n\x0e\x08" + data, "triggers");
  requireRefusal("x.dat", "% Version 2\n\x0c\x10" + data, "records of 16 bytes");
  requireRefusal("x.dat", "% Version 1\n\x0c\x08" + data, "version 1 of .dat");
  requireRefusal("x.dat", "#!AER-DAT1.0\r\n" + data, "version '1.0' of AEDAT");
  requireRefusal("x.aedat", "#!AER-DAT3.0\r\n" + data, "version '3.0' of AEDAT");
  requireRefusal("x.aedat", data, "AEDAT 1.0");
  requireRefusal("x.aedat", aedat3({}, "#Format: SerializedTS\r\n").bytes, "'SerializedTS'");
  requireRefusal("x.aedat4", aedat4({}, {.streams = {"FRME"}}).bytes, "no stream of events");
  requireRefusal("x.aedat4", aedat4({}, {.compression = 5}).bytes, "unknown compression 5");
  requireRefusal("x.es", "Event Stream\2\0\0\2"s + data, "ATIS");
  requireRefusal("x.es", "Event Stream\1\0\0\1"s + data, "Event Stream 1.0");
  requireRefusal("x.ES", data, "does not start with 'Event Stream'");
}

TEST_CASE("cameras: a pipe in another format than the option's is refused", "[cameras]") {
  const auto [contents, cause] = GENERATE(table<std::string, std::string>({
      {evt3({}).bytes, "the header gives EVT3"},
      {"% evt 2.1\n", "EVT 2.1"},
      {dat({}, "% Version 2\n").bytes, "a .dat file"},
      {aedat4({}).bytes, "an AEDAT file"},
      {eventStream({}).bytes, "an .es file"},
  }));
  REQUIRE_THROWS_WITH(readPipe(CameraPipe::Evt2, contents), ContainsSubstring(cause));
}

TEST_CASE("cameras: tables, arrays and N-MNIST are not taken for a camera's", "[cameras]") {
  REQUIRE(!formats::isCameraFile("x.dat", "t,x\n1,2\n"));
  REQUIRE(!formats::isCameraFile("x.dat", "\xff\xfet\0,\0x\0"s));
  REQUIRE(!formats::isCameraFile("x.txt", "% Written by MATLAB\n0 1 0\n"));
  REQUIRE(!formats::isCameraFile("x.csv", "Event Stream\r\nt,x\r\n1,2\r\n"));
  REQUIRE(!formats::isCameraFile("x.raw", npy("|u1", "(1,)", "a")));
  REQUIRE(!formats::isCameraFile("x.bin", "% \x80\0\n"s));
}

TEST_CASE("cameras: sizes past the limits are refused", "[cameras]") {
  requireRefusal("x.raw", "% evt 3.0\n% " + std::string(17 << 20, 'a'), "longer than 16 MiB");
  requireRefusal("x.raw", "% evt 3.0\n% geometry 70000x1\n", "width as '70000'");
  requireRefusal("x.raw", "% format EVT3;width=5;height=-1\n", "height as '-1'");
  requireRefusal("x.es", "Event Stream\2\0\0\1\0\0\1\0"s, "width as '0'");
  requireRefusal("x.aedat4", "#!AER-DAT4.0\r\n" + pack(-1), "at most 16 MiB");
  requireRefusal("x.aedat4", aedat4({}).bytes + pack(1, INT32_MAX), "at most 256 MiB");

  const int32_t compression = GENERATE(1, 3);
  const auto withPacket = [&](int32_t claimed) {
    return aedat4({}, {compression}).bytes +
           aedat4Packet(1, pack(claimed) + std::string(4 << 20, 0), compression);
  };
  requireRefusal("x.aedat4", withPacket(1 << 30), "at most 256 MiB");
  requireRefusal("x.aedat4", withPacket(100), "holds more than it claims");
  requireRefusal("x.aedat4", withPacket(100 << 20), "but holds 4194304");
}

TEST_CASE("cameras: a damaged packet is refused, with its place", "[cameras]") {
  const std::string start = aedat3({}).bytes + pack<int16_t, int16_t>(1, 1);
  for (const std::string &sizes : {pack(8, 4, 0, 1, 2, 2), pack(8, 4, 0, -1, -1, 0),
                                   pack(0, 4, 0, 1, 1, 1), pack(8, 4, -1, 1, 1, 1)})
    requireRefusal("x.aedat", start + sizes + pack(1, 1), "the packet at byte 64 is damaged");

  const int32_t compression = GENERATE(0, 1, 3);
  const std::string header = aedat4({}, {compression}).bytes;
  const std::string table = pack(16) + "EVTS" + raw<uint16_t>({0, 6, 8, 4}) + pack(6, 4, 1);
  const std::string tooFew = aedat4Packet(1, pack(28) + table, compression);
  requireRefusal("x.aedat4", header + tooFew, "its events lie outside it");
  requireRefusal("x.aedat4", header + pack(1, -5), "it claims -5 bytes");
  requireRefusal("x.aedat4", header + pack(1, 0), "it is empty");
  requireRefusal("x.aedat4", header + pack(1, 20) + tooFew.substr(8, 20), "is damaged");
  requireRefusal("x.aedat4", header + aedat4Packet(1, "not what it should be", 0), "is damaged");
}

} // namespace
} // namespace snncc::test
