// Decodes Prophesee's .dat, whose records are a uint32 time and then p:4 y:14 x:14.
#include "runtime/formats/cameras/Formats.h"

#include "runtime/formats/cameras/TextHeader.h"
#include "runtime/support/Text.h"

namespace snncc::formats {
namespace {

constexpr int kPlainEvents = 0;
constexpr int kContrastEvents = 12;
constexpr int kTriggers = 14;

struct Dat {
  static constexpr size_t kBytes = 8;
  static constexpr std::string_view kNoun = "record";
  static constexpr int kMostEvents = 1;

  Event *decode(const uint8_t *bytes, Event *out) {
    const auto address = loadLittle<uint32_t>(bytes + 4);
    *out = {clock.unwrap(loadLittle<uint32_t>(bytes)), bitsOf(address, 0, 14),
            bitsOf(address, 14, 14), bitsOf(address, 28, 4)};
    return out + 1;
  }

  WrappingClock<32> clock;
};

} // namespace

std::unique_ptr<EventReader> readDat(CameraInput input) {
  if (!input.bytes.has(2))
    throw input.error(kCutHeader);
  const int type = input.bytes.available()[0];
  const size_t recordBytes = input.bytes.available()[1];
  if (type != kPlainEvents && type != kContrastEvents)
    throw input.error(
        fmt::format("this .dat file holds {} (type {}), not events (type 0 or 12)",
                    type == kTriggers ? "triggers" : "other records", type),
        "give the recording's file of events, which often ends in _cd.dat or _td.dat");
  if (recordBytes != Dat::kBytes)
    throw input.error(fmt::format("the header gives records of {}, but a .dat event has {}",
                                  counted(recordBytes, "byte"), Dat::kBytes));
  input.bytes.skip(2);
  return std::make_unique<WordReader<Dat>>(std::move(input));
}

} // namespace snncc::formats
