#include "tests/unit/formats/CameraFiles.h"

#include "runtime/support/Text.h"

#include <lz4frame.h>
#include <zstd.h>

#include <random>

namespace snncc::test {
namespace {

std::string word16(int64_t type, int64_t value) { return pack<uint16_t>(type << 12 | value); }

std::string bigRecord(uint32_t address, uint32_t time) {
  return pack(__builtin_bswap32(address), __builtin_bswap32(time));
}

std::string compress(const std::string &plain, int32_t compression) {
  if (compression == 0)
    return plain;
  std::string packed(plain.size() + plain.size() / 8 + 100, '\0');
  packed.resize(
      compression <= 2
          ? LZ4F_compressFrame(packed.data(), packed.size(), plain.data(), plain.size(), nullptr)
          : ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1));
  return packed;
}

std::string withSize(const std::string &bytes) { return pack<int32_t>(bytes.size()) + bytes; }

} // namespace

Events randomEvents(size_t count, formats::SensorSize sensor, int64_t start, int64_t longestGap) {
  std::mt19937_64 random(count);
  const auto below = [&](int64_t end) { return static_cast<int64_t>(random() % end); };
  Events events;
  for (int64_t t = start; events.size() < count; t += below(longestGap + 1)) {
    const int64_t y = below(sensor.height);
    const int64_t p = below(2);
    int64_t burst = below(4) == 0 ? below(30) : 1;
    for (int64_t x = below(sensor.width); x < sensor.width && burst-- > 0; x += 1 + below(3))
      events.push_back({t, x, y, p});
  }
  events.resize(count);
  return events;
}

Encoded evt2(const Events &events, const std::string &header) {
  Encoded file(header);
  int64_t high = -1;
  for (const auto [t, x, y, p] : events) {
    if (std::exchange(high, t >> 6) != high)
      file.add(pack<uint32_t>(0x80000000 | (high & 0xfffffff)));
    if (x % 8 == 0)
      file.add(pack<uint32_t>(y % 2 == 0 ? 0xa0000101 : 0xefffffff));
    file.add(pack<uint32_t>(p << 28 | (t & 63) << 22 | x << 11 | y), 1);
  }
  return file;
}

Encoded evt3(const Events &events, const std::string &header) {
  Encoded file(header);
  int64_t time = -1;
  int64_t row = -1;
  for (size_t index = 0; index < events.size();) {
    const auto [t, x, y, p] = events[index];
    if (t >> 12 != time >> 12 || x % 16 == 0)
      file.add(word16(8, t >> 12 & 0xfff));
    if (std::exchange(time, t) != t)
      file.add(word16(6, t & 0xfff));
    if (std::exchange(row, y) != y)
      file.add(word16(0, y));
    if (x % 8 == 0)
      file.add(word16(y % 2 == 0 ? 0xa : 0xf, 0xfff));
    if (x % 2 == 0) {
      file.add(word16(2, p << 11 | x), 1);
      ++index;
      continue;
    }
    file.add(word16(3, p << 11 | x));
    int64_t left = x;
    for (const int64_t pixels : {12, 8, 12}) {
      const size_t first = index;
      int64_t mask = pixels == 8 ? 0xf00 : 0; // The spare bits of a short mask mean nothing.
      for (int64_t bit = 0; bit < pixels && index < events.size(); ++bit)
        if (events[index] == std::array{t, left + bit, y, p}) {
          mask |= 1 << bit;
          ++index;
        }
      file.add(word16(pixels == 8 ? 5 : 4, mask), index - first);
      left += pixels;
    }
  }
  return file;
}

Encoded dat(const Events &events, const std::string &header) {
  Encoded file(header + "\x0c\x08");
  for (const auto [t, x, y, p] : events)
    file.add(pack<uint32_t, uint32_t>(t, p << 28 | y << 14 | x), 1);
  return file;
}

Encoded faeryRecords(const Events &events) {
  Encoded file("");
  for (const auto [t, x, y, p] : events)
    file.add(pack<int64_t, uint16_t, uint16_t, uint8_t>(t, x, y, p), 1);
  return file;
}

Encoded eventStream(const Events &events) {
  Encoded file("Event Stream" + pack<uint32_t, uint16_t, uint16_t>(0x01000002, 346, 260));
  int64_t time = 0;
  for (const auto [t, x, y, p] : events) {
    for (; t - time >= 127; time += 127)
      file.add("\xff");
    if (x % 8 == 0)
      file.add("\xfe");
    file.add(pack<uint8_t, uint16_t, uint16_t>((t - time) << 1 | p, x, 259 - y), 1);
    time = t;
  }
  return file;
}

Encoded dvs128(const Events &events, const std::string &lines) {
  Encoded file("#!AER-DAT2.0\r\n" + lines);
  for (const auto [t, x, y, p] : events) {
    file.add(bigRecord((127 - y) << 8 | (127 - x) << 1 | (1 - p), t), 1);
    if (x % 8 == 0)
      file.add(bigRecord(0x8000, t));
  }
  return file;
}

Encoded davis(const Events &events, const std::string &lines) {
  Encoded file("#!AER-DAT2.0\r\n" + lines);
  for (const auto [t, x, y, p] : events) {
    file.add(bigRecord((259 - y) << 22 | (345 - x) << 12 | p << 11, t), 1);
    if (x % 8 == 0)
      file.add(bigRecord(y % 2 == 0 ? 0x80001234 : 0x404, t));
  }
  return file;
}

Encoded aedat3(const Events &events, const std::string &lines) {
  Encoded file("#!AER-DAT3.1\r\n#Format: RAW\r\n" + lines + "#!END-HEADER\r\n");
  for (size_t first = 0, end = 0; first < events.size(); first = end) {
    const int32_t overflow = events[first][0] >> 31;
    std::string body = pack(0x7fff0002, 5); // This event is not valid.
    for (;
         end < std::min(first + 1 + first % 300, events.size()) && events[end][0] >> 31 == overflow;
         ++end) {
      const auto [t, x, y, p] = events[end];
      body += pack<uint32_t, int32_t>(x << 17 | y << 2 | p << 1 | 1, t & INT32_MAX);
    }
    body += pack(0x7fff0003, 5); // This lies in the packet's unused capacity.
    const int32_t valid = end - first;
    file.add(pack<int16_t, int16_t>(1, 1) + pack(8, 4, overflow, valid + 2, valid + 1, valid) +
                 body,
             valid);
    file.add(pack<int16_t, int16_t>(3, 1) + pack(36, 4, overflow, 1, 1, 1) + std::string(36, 1));
  }
  return file;
}

std::string aedat4Packet(int32_t stream, const std::string &contents, int32_t compression) {
  return pack(stream) + withSize(compress(contents, compression));
}

Encoded aedat4(const Events &events, const Aedat4Style &style) {
  std::string xml = "<dv version=\"2.0\">\n<node name=\"outInfo\" path=\"/outInfo/\">\n";
  for (size_t stream = 0; stream < style.streams.size(); ++stream)
    xml += fmt::format(R"(<node path="/outInfo/{0}/" name="{0}">
      <attr key="typeIdentifier" type="string">{1}</attr>
      <node name="info"><attr key="sizeX" type="int">{2}</attr><attr type='int' key='sizeY'>260</attr>
      </node></node>)",
                       stream, style.streams[stream], stream == 1 ? 346 : 100);
  const std::string header = pack(20) + "IOHE" + raw<uint16_t>({10, 20, 4, 8, 16, 0}) +
                             pack(12, style.compression, style.packetsEnd, 4) +
                             withSize(xml + "</node></dv>") + '\0';
  Encoded file("#!AER-DAT4.0\r\n" + withSize(header));
  for (size_t first = 0; first < events.size(); first += style.packetEvents) {
    const int32_t count = std::min(style.packetEvents, events.size() - first);
    std::string table = pack(16) + "EVTS" + raw<uint16_t>({0, 6, 8, 4}) + pack(6, 4, count);
    for (const auto [t, x, y, p] : std::span(events).subspan(first, count))
      table += pack<int64_t, int16_t, int16_t, uint32_t>(t, x, y, p | 0xababab00);
    file.add(aedat4Packet(0, "not a FlatBuffer", 0));
    file.add(aedat4Packet(1, withSize(table), style.compression), count);
  }
  return file;
}

Decoded readAll(formats::EventReader &reader) {
  Decoded decoded{.sensor = reader.sensor()};
  for (std::span<const formats::Event> events; !(events = reader.next()).empty();) {
    REQUIRE(events.size() <= formats::EventReader::kMostAtATime);
    for (const auto [t, x, y, p] : events)
      decoded.events.push_back({t, x, y, p});
  }
  REQUIRE(reader.next().empty());
  REQUIRE(reader.isCamera());
  decoded.notes = reader.notes();
  return decoded;
}

Decoded readFile(const std::string &name, const std::string &contents) {
  REQUIRE(formats::isCameraFile(name, contents));
  return readAll(*formats::parseCameraFile(name, toBytes(contents))->read(0));
}

} // namespace snncc::test
