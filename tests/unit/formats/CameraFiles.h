// Encodes events in the cameras' formats, without the code under test, and reads them back.
#pragma once

#include "runtime/formats/cameras/Cameras.h"
#include "tests/unit/Files.h"

#include <array>
#include <map>

namespace snncc::test {

/// An event is t, x, y and p.
using Events = std::vector<std::array<int64_t, 4>>;

/// Some are bursts along a row at one time, as a sensor gives them.
Events randomEvents(size_t count, formats::SensorSize sensor, int64_t start, int64_t longestGap);

/// The bytes of little-endian numbers, one after the other.
template <typename... T> std::string pack(T... values) { return (raw<T>({values}) + ...); }

struct Encoded {
  explicit Encoded(std::string header) : bytes(std::move(header)) { add(""); }

  /// Appends a word, a record or a packet that holds `events`.
  void add(const std::string &part, size_t events = 0) {
    bytes += part;
    eventsUpTo[bytes.size()] = total += events;
  }

  std::string bytes;
  /// Maps the end of the header, and of each part, to the number of events ahead of it.
  std::map<size_t, size_t> eventsUpTo;
  size_t total = 0;
};

/// Each also writes what a reader has to skip, such as triggers. The sensor is a DAVIS346, but for
/// `dvs128`.
inline constexpr formats::SensorSize kDavis{346, 260};
Encoded evt2(const Events &events, const std::string &header = "% evt 2.0\n% geometry 346x260\n");
Encoded evt3(const Events &events,
             const std::string &header = "% format EVT3;height=260;width=346\n% end\n");
Encoded dat(const Events &events, const std::string &header = "% Width 346\n% Height 260\n");
Encoded faeryRecords(const Events &events);
Encoded eventStream(const Events &events);
Encoded dvs128(const Events &events, const std::string &lines = "");
Encoded davis(const Events &events, const std::string &lines = "# AEChip: eu.chips.Davis346B\r\n");
Encoded aedat3(const Events &events, const std::string &lines = "#Source 1: DAVIS346B\r\n");

/// The compression has the header's number: 1 and 2 are LZ4, and 3 and 4 are Zstd.
struct Aedat4Style {
  int32_t compression = 0;
  size_t packetEvents = 7;
  int64_t packetsEnd = -1;
  /// These are the types of the streams from 0 up. The events are written as stream 1.
  std::vector<std::string> streams{"FRME", "EVTS"};
};
Encoded aedat4(const Events &events, const Aedat4Style &style = {});
std::string aedat4Packet(int32_t stream, const std::string &contents, int32_t compression);

struct Decoded {
  Events events;
  std::optional<formats::SensorSize> sensor;
  std::vector<std::string> notes;
};

Decoded readAll(formats::EventReader &reader);
/// Also checks that the file is taken for a camera's.
Decoded readFile(const std::string &name, const std::string &contents);

} // namespace snncc::test
