// Decodes AEDAT 3.1, which is packets of one type each. An event is x:15 y:15 p:1 valid:1, and
// then an int32 time.
#include "runtime/formats/cameras/Formats.h"

#include "runtime/formats/cameras/TextHeader.h"
#include "runtime/support/Numbers.h"
#include "runtime/support/Text.h"

namespace snncc::formats {
namespace {

constexpr int16_t kPolarityEvents = 1;
constexpr int32_t kEventBytes = 8;

struct PacketHeader {
  int16_t type;
  int16_t source;
  int32_t eventBytes;
  int32_t timeOffset;
  /// This counts the wraps of the 31-bit clock.
  int32_t overflow;
  /// The packet has room for `capacity` events, and uses `number` of them.
  int32_t capacity;
  int32_t number;
  int32_t validNumber;
};

class Aedat3Reader final : public CameraReader {
public:
  explicit Aedat3Reader(CameraInput file) : CameraReader(std::move(file)) { readHeader(); }

private:
  void readHeader() {
    while (const std::optional<std::string> line = readHeaderLine(input, "#")) {
      if (equalsInAnyCase(*line, "!END-HEADER"))
        return;
      const auto [key, value] = splitAt(*line, ":");
      if (equalsInAnyCase(key, "Format") && !equalsInAnyCase(value, "RAW"))
        throw input.error(fmt::format("the packets are compressed as {}", quote(value)),
                          "save the recording in the format RAW, or as AEDAT 4");
      if (const auto [word, number] = splitAt(key, " "); equalsInAnyCase(word, "Source"))
        addSource(parseWhole(number), sizeOfChip(value));
    }
    throw input.error("the header is cut short or damaged: it has no line #!END-HEADER");
  }

  /// Of several devices, the first known camera is read.
  void addSource(std::optional<int64_t> number, std::optional<SensorSize> size) {
    ++sources;
    if (size && !input.sensor) {
      input.sensor = size;
      camera = number;
    }
  }

  Event *decode(Event *out) override {
    const Event *const end = out + kMostAtATime;
    while (out < end && (eventsLeft > 0 || startPacket())) {
      const std::span<const uint8_t> bytes =
          input.bytes.peek(std::min(eventsLeft, end - out) * kEventBytes);
      for (size_t offset = 0; offset < bytes.size(); offset += kEventBytes) {
        const auto address = loadLittle<uint32_t>(&bytes[offset]);
        *out = {packetTime + loadLittle<int32_t>(&bytes[offset + 4]), bitsOf(address, 17, 15),
                bitsOf(address, 2, 15), bitsOf(address, 1, 1)};
        out += bitsOf(address, 0, 1);
      }
      eventsLeft -= std::ssize(bytes) / kEventBytes;
      input.bytes.skip(bytes.size());
    }
    return out;
  }

  /// Moves to the next packet that has events of the camera. Returns false at the end.
  bool startPacket() {
    while (eventsLeft == 0) {
      input.bytes.skip(packetEnd - std::min(packetEnd, input.bytes.offset()));
      if (!hasWhole(sizeof(PacketHeader), "packet"))
        return false;
      const auto header = loadLittle<PacketHeader>(input.bytes.available().data());
      check(header);
      packetEnd =
          input.bytes.offset() + sizeof(header) + int64_t{header.capacity} * header.eventBytes;
      if (packetEnd > input.size) {
        dropIncomplete("packet");
        return false;
      }
      input.bytes.skip(sizeof(header));
      packetTime = int64_t{header.overflow} << 31;
      if (header.type == kPolarityEvents && isFromCamera(header))
        eventsLeft = header.number;
    }
    return true;
  }

  void check(const PacketHeader &header) const {
    const bool hasSoundSize =
        header.type == kPolarityEvents ? header.eventBytes == kEventBytes : header.eventBytes > 0;
    if (!hasSoundSize || header.overflow < 0 || header.number < 0 ||
        header.number > header.capacity)
      throw input.error(fmt::format(
          "the packet at byte {} is damaged: it claims {} of {} events of {} bytes, and {} wraps",
          input.bytes.offset(), header.number, header.capacity, header.eventBytes,
          header.overflow));
  }

  bool isFromCamera(const PacketHeader &header) {
    camera = camera.value_or(header.source);
    if (sources <= 1 || header.source == camera)
      return true;
    addNote(fmt::format("the file has events of several cameras, and only source {} was read",
                        *camera));
    return false;
  }

  int64_t sources = 0;
  std::optional<int64_t> camera;
  uint64_t packetEnd = 0;
  int64_t packetTime = 0;
  int64_t eventsLeft = 0;
};

} // namespace

std::unique_ptr<EventReader> readAedat3(CameraInput input) {
  return std::make_unique<Aedat3Reader>(std::move(input));
}

} // namespace snncc::formats
