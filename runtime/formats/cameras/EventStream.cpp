// Decodes the .es files of Event Stream 2. An event is elapsed:7 p:1, and then uint16 x and y.
#include "runtime/formats/cameras/Formats.h"

#include "runtime/formats/cameras/TextHeader.h"
#include "runtime/support/Text.h"

namespace snncc::formats {
namespace {

constexpr size_t kEventBytes = 5;
constexpr uint8_t kReset = 0xfe;
constexpr uint8_t kOverflow = 0xff;
constexpr int64_t kOverflowMicroseconds = 127;

class EventStreamReader final : public CameraReader {
public:
  using CameraReader::CameraReader;

private:
  Event *decode(Event *out) override {
    const Event *const end = out + kMostAtATime;
    while (out < end && input.bytes.has(1)) {
      const uint8_t first = input.bytes.available()[0];
      if (first == kReset || first == kOverflow) {
        time += first == kOverflow ? kOverflowMicroseconds : 0;
        input.bytes.skip(1);
      } else if (hasWhole(kEventBytes, "record")) {
        const uint8_t *bytes = input.bytes.available().data();
        time += first >> 1;
        *out++ = {time, loadLittle<uint16_t>(bytes + 1), loadLittle<uint16_t>(bytes + 3),
                  first & 1};
        input.bytes.skip(kEventBytes);
      }
    }
    return out;
  }

  int64_t time = 0;
};

} // namespace

std::unique_ptr<EventReader> readEventStream(CameraInput input) {
  constexpr std::array kTypes{"generic", "DVS", "ATIS", "display", "colour"};
  constexpr size_t kDvs = 1;
  const auto take = [&](size_t count) {
    if (!input.bytes.has(count))
      throw input.error(kCutHeader);
    const uint8_t *bytes = input.bytes.available().data();
    input.bytes.skip(count);
    return bytes;
  };
  take(kEventStreamMagic.size());
  if (const uint8_t *version = take(3); version[0] != 2)
    throw input.error(fmt::format("this is Event Stream {}.{}, but only version 2 is read",
                                  version[0], version[1]),
                      "save the recording again with a newer tool");
  if (const size_t type = *take(1); type != kDvs)
    throw input.error(fmt::format("this Event Stream holds {} events (type {}), not DVS events",
                                  type < kTypes.size() ? kTypes[type] : "unknown", type),
                      "save its changes of brightness as a DVS stream, for example with faery");
  const uint8_t *size = take(4);
  input.sensor = input.parseSensor(fmt::to_string(loadLittle<uint16_t>(size)),
                                   fmt::to_string(loadLittle<uint16_t>(size + 2)));
  input.flipsY = true;
  return std::make_unique<EventStreamReader>(std::move(input));
}

} // namespace snncc::formats
