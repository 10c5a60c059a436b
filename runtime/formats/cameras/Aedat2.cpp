// Decodes jAER's AEDAT 2.0, whose records are a big-endian uint32 address and time.
#include "runtime/formats/cameras/Formats.h"

#include "runtime/formats/cameras/TextHeader.h"
#include "runtime/support/Text.h"

namespace snncc::formats {
namespace {

uint32_t loadBig(const uint8_t *bytes) { return __builtin_bswap32(loadLittle<uint32_t>(bytes)); }

struct Aedat2 {
  static constexpr size_t kBytes = 8;
  static constexpr std::string_view kNoun = "record";
  static constexpr int kMostEvents = 1;

  /// A DAVIS's address is other:1 y:9 x:10 p:1 other:1 unused:10, and a DVS128's is
  /// other:1 y:7 x:7 darker:1. The others are frames, IMU samples and triggers.
  Event *decode(const uint8_t *bytes, Event *out) {
    const uint32_t address = loadBig(bytes);
    if (bitsOf(address, 31, 1) || bitsOf(address, isDavis ? 10 : 15, 1))
      return out;
    const int64_t time = clock.unwrap(loadBig(bytes + 4));
    if (isDavis)
      *out = {time, bitsOf(address, 12, 10), bitsOf(address, 22, 9), bitsOf(address, 11, 1)};
    else
      *out = {time, bitsOf(address, 1, 7), bitsOf(address, 8, 7), 1 - bitsOf(address, 0, 1)};
    addressBits |= address;
    return out + 1;
  }

  bool isDavis = false;
  /// Every bit that an event's address has had.
  uint32_t addressBits = 0;
  WrappingClock<32> clock;
};

/// Reads a file whose header names no chip as a DVS128's, for as long as that can be true.
class UnnamedChipReader final : public WordReader<Aedat2> {
public:
  using WordReader::WordReader;

private:
  Event *decode(Event *out) override {
    Event *end = WordReader::decode(out);
    if (decoder.addressBits > UINT16_MAX)
      throw input.error("the header names no AEChip, and the addresses are too wide for a DVS128",
                        "add a line such as '# AEChip: DAVIS346' to the header");
    return end;
  }
};

/// Returns the last part of a Java class such as "eu.seebetter.ini.chips.davis.DAVIS240C".
std::string readChipName(CameraInput &input) {
  std::string chip;
  while (const std::optional<std::string> line = readHeaderLine(input, "#")) {
    if (equalsInAnyCase(*line, "End Of ASCII Header"))
      break;
    if (const auto [key, value] = splitAt(*line, ":"); equalsInAnyCase(key, "AEChip"))
      chip = value.substr(value.rfind('.') + 1);
  }
  return chip;
}

} // namespace

std::unique_ptr<EventReader> readAedat2(CameraInput input) {
  const std::string chip = readChipName(input);
  input.sensor = sizeOfChip(chip.empty() ? "DVS128" : chip);
  if (!input.sensor)
    throw input.error(
        fmt::format("the header's AEChip is {}, whose addresses are not known", quote(chip)),
        "AEDAT 2.0 is read for the DVS128 and the DAVIS; save other sensors' events as AEDAT 4");
  input.flipsX = input.flipsY = true;
  if (chip.empty())
    return std::make_unique<UnnamedChipReader>(std::move(input));
  const bool isDavis = startsInAnyCase(chip, "DAVIS") || startsInAnyCase(chip, "DVS240");
  return std::make_unique<WordReader<Aedat2>>(std::move(input), Aedat2{.isDavis = isDavis});
}

} // namespace snncc::formats
