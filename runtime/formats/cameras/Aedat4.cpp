// Decodes AEDAT 4. A packet is an int32 stream and size, and then a compressed FlatBuffer that
// starts with its own size. An event is int64 t, int16 x and y, and bool p, in 16 bytes.
#include "runtime/formats/cameras/Formats.h"

#include "runtime/formats/cameras/Aedat4Header.h"
#include "runtime/formats/cameras/Decompressor.h"
#include "runtime/formats/cameras/FlatTable.h"
#include "runtime/support/Text.h"

namespace snncc::formats {
namespace {

constexpr size_t kEventBytes = 16;
constexpr size_t kPrefixBytes = 4;
/// This holds both before and after decompressing. Cameras' packets have a few megabytes at most.
constexpr size_t kMostPacketBytes = 256 << 20;

struct PacketHeader {
  int32_t stream;
  int32_t size;
};

class Aedat4Reader final : public CameraReader {
public:
  explicit Aedat4Reader(CameraInput file) : CameraReader(std::move(file)), header(input) {
    if (header.compression == Aedat4Header::Compression::Lz4)
      decompressor = makeLz4Decompressor(path);
    else if (header.compression == Aedat4Header::Compression::Zstd)
      decompressor = makeZstdDecompressor(path);
    if (header.hasOtherCameras)
      addNote(fmt::format("the file has events of several cameras, and only stream {} was read",
                          header.stream));
  }

private:
  Event *decode(Event *out) override {
    while (unread.empty() && readPacket()) {
    }
    for (const Event *end = out + kMostAtATime; out < end && !unread.empty();) {
      *out++ = {loadLittle<int64_t>(unread.data()), loadLittle<int16_t>(&unread[8]),
                loadLittle<int16_t>(&unread[10]), unread[12] != 0};
      unread = unread.subspan(kEventBytes);
    }
    return out;
  }

  /// Returns false at the end. A packet of another stream is skipped without decompressing it.
  bool readPacket() {
    packetStart = input.bytes.offset();
    if (packetStart == header.packetsEnd || hasEnded)
      return false;
    if (packetStart == input.size && header.packetsEnd)
      addNote(fmt::format("the file is cut short: its last {} of packets are missing",
                          counted(*header.packetsEnd - input.size, "byte")));
    hasEnded = !hasWhole(sizeof(PacketHeader), "packet");
    if (hasEnded)
      return false;
    const auto [stream, size] = loadLittle<PacketHeader>(input.bytes.available().data());
    const uint64_t packetEnd = packetStart + sizeof(PacketHeader) + size;
    if (stream < 0 || size < 0 || packetEnd > header.packetsEnd.value_or(UINT64_MAX))
      throw damaged(fmt::format("it claims {} bytes of stream {}", size, stream));
    if (stream == header.stream)
      checkSize(size);
    hasEnded = packetEnd > input.size;
    if (hasEnded) {
      dropIncomplete("packet");
      return false;
    }
    input.bytes.skip(sizeof(PacketHeader));
    if (stream == header.stream)
      unread = eventsOf(decompress(input.bytes.peek(size)));
    input.bytes.skip(size);
    return true;
  }

  /// The room grows only as it is filled, so a size that a damaged packet claims costs no memory.
  std::span<const uint8_t> decompress(std::span<const uint8_t> packet) {
    if (!decompressor)
      return packet;
    room.resize(std::max(room.size(), 2 * Decompressor::kSpareRoom));
    for (;;) {
      const auto [outcome, size] = decompressor->decompress(packet, room);
      if (outcome == Decompressor::Outcome::Damaged)
        throw damaged("it cannot be decompressed");
      if (outcome == Decompressor::Outcome::Done)
        return std::span(room).first(size);
      const size_t claimed = kPrefixBytes + loadLittle<uint32_t>(room.data());
      checkSize(claimed);
      const size_t enough = claimed + 2 * Decompressor::kSpareRoom;
      if (room.size() >= enough)
        throw damaged("it holds more than it claims");
      // Freeing it first avoids a copy. Doubling at least keeps a recording's retries few.
      const size_t grown = std::clamp(enough, 2 * room.size(), 8 * room.size());
      room = std::vector<uint8_t>();
      room.resize(std::min(grown, kMostPacketBytes + 2 * Decompressor::kSpareRoom));
    }
  }

  std::span<const uint8_t> eventsOf(std::span<const uint8_t> packet) const {
    if (packet.size() < kPrefixBytes)
      throw damaged("it is empty");
    const size_t size = loadLittle<uint32_t>(packet.data());
    if (size > packet.size() - kPrefixBytes)
      throw damaged(
          fmt::format("it claims {} bytes, but holds {}", size, packet.size() - kPrefixBytes));
    FlatTable table(packet.subspan(kPrefixBytes, size));
    const std::span<const uint8_t> stored = table.vector(0, kEventBytes);
    if (table.isDamaged())
      throw damaged("its events lie outside it");
    return stored;
  }

  void checkSize(size_t size) const {
    if (size > kMostPacketBytes)
      throw input.error(fmt::format("the packet at byte {} claims {} bytes, but at most {} MiB are "
                                    "read",
                                    packetStart, size, kMostPacketBytes >> 20),
                        "unless the file is damaged, save it again in smaller packets");
  }

  Error damaged(std::string_view reason) const {
    return input.error(fmt::format("the packet at byte {} is damaged: {}", packetStart, reason));
  }

  Aedat4Header header;
  std::unique_ptr<Decompressor> decompressor;
  std::vector<uint8_t> room;
  uint64_t packetStart = 0;
  bool hasEnded = false;
  /// The events of this packet that have not been returned yet.
  std::span<const uint8_t> unread;
};

} // namespace

std::unique_ptr<EventReader> readAedat4(CameraInput input) {
  return std::make_unique<Aedat4Reader>(std::move(input));
}

} // namespace snncc::formats
