// Decodes Prophesee's EVT 2.0, whose words are type:4 time:6 x:11 y:11.
#include "runtime/formats/cameras/Formats.h"

namespace snncc::formats {
namespace {

class Evt2 {
public:
  static constexpr size_t kBytes = 4;
  static constexpr std::string_view kNoun = "word";
  static constexpr int kMostEvents = 1;

  static bool setsHighTime(const uint8_t *bytes) {
    return bitsOf(loadLittle<uint32_t>(bytes), 28, 4) == kTimeHigh;
  }

  Event *decode(const uint8_t *bytes, Event *out) {
    const auto word = loadLittle<uint32_t>(bytes);
    const int64_t type = bitsOf(word, 28, 4);
    if (type <= kBrighter) [[likely]]
      *out++ = {highTime + bitsOf(word, 22, 6), bitsOf(word, 11, 11), bitsOf(word, 0, 11), type};
    else if (type == kTimeHigh)
      highTime = clock.unwrap(bitsOf(word, 0, 28) << 6);
    return out;
  }

private:
  static constexpr int64_t kBrighter = 1;
  static constexpr int64_t kTimeHigh = 8;

  /// Saved states hold these fields as they are.
  WrappingClock<34> clock;
  int64_t highTime = 0;
};

} // namespace

std::unique_ptr<EventReader> readEvt2(CameraInput input) {
  return std::make_unique<EvtReader<Evt2>>(std::move(input));
}

} // namespace snncc::formats
