// Decodes the records that faery writes to a pipe: int64 t, uint16 x and y, uint8 p.
#include "runtime/formats/cameras/Formats.h"

namespace snncc::formats {
namespace {

struct FaeryRecord {
  static constexpr size_t kBytes = 13;
  static constexpr std::string_view kNoun = "record";
  static constexpr int kMostEvents = 1;

  static Event *decode(const uint8_t *bytes, Event *out) {
    *out = {loadLittle<int64_t>(bytes), loadLittle<uint16_t>(bytes + 8),
            loadLittle<uint16_t>(bytes + 10), bytes[12]};
    return out + 1;
  }
};

} // namespace

std::unique_ptr<EventReader> readFaeryRecords(CameraInput input) {
  return std::make_unique<WordReader<FaeryRecord>>(std::move(input));
}

} // namespace snncc::formats
