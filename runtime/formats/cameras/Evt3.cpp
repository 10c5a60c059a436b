// Decodes Prophesee's EVT 3.0, whose words are type:4 value:12. A word gives only what has changed.
#include "runtime/formats/cameras/Formats.h"

#include <bit>

namespace snncc::formats {
namespace {

class Evt3 {
public:
  static constexpr size_t kBytes = 2;
  static constexpr std::string_view kNoun = "word";
  static constexpr int kMostEvents = 12;

  static bool setsHighTime(const uint8_t *bytes) {
    return bitsOf(loadLittle<uint16_t>(bytes), 12, 4) == kTimeHigh;
  }

  Event *decode(const uint8_t *bytes, Event *out) {
    const uint32_t word = loadLittle<uint16_t>(bytes);
    const int64_t type = bitsOf(word, 12, 4);
    const int64_t position = bitsOf(word, 0, 11);
    const int64_t polarity = bitsOf(word, 11, 1);
    // The usual words alternate at random, so they take no branch: every word is stored as an
    // event, which the next one overwrites unless it was one.
    y = __builtin_unpredictable(type == kRow) ? position : y;
    // The low time can step back a little. That is no wrap, since the high time would show one.
    const int64_t lowered = (time & ~kLowBits) | bitsOf(word, 0, 12);
    time = __builtin_unpredictable(type == kTimeLow) ? lowered : time;
    *out = {time, position, y, polarity};
    out += type == kSingle;
    if ((kRareTypes >> type & 1) == 0) [[likely]]
      return out;

    if (type == kVectorStart) {
      vectorX = position;
      vectorPolarity = polarity;
    } else if (type == kTimeHigh) {
      time = clock.unwrap(bitsOf(word, 0, 12) << 12) | (time & kLowBits);
    } else {
      return decodeMask(word, type == kMaskOf12 ? 12 : 8, out);
    }
    return out;
  }

private:
  static constexpr int64_t kRow = 0;
  static constexpr int64_t kSingle = 2;
  static constexpr int64_t kVectorStart = 3;
  static constexpr int64_t kMaskOf12 = 4;
  static constexpr int64_t kMaskOf8 = 5;
  static constexpr int64_t kTimeLow = 6;
  static constexpr int64_t kTimeHigh = 8;
  static constexpr int64_t kRareTypes =
      1 << kVectorStart | 1 << kMaskOf12 | 1 << kMaskOf8 | 1 << kTimeHigh;
  static constexpr int64_t kLowBits = 0xfff;

  Event *decodeMask(uint32_t word, int pixels, Event *out) {
    for (uint64_t mask = bitsOf(word, 0, pixels); mask != 0; mask &= mask - 1)
      *out++ = {time, vectorX + std::countr_zero(mask), y, vectorPolarity};
    vectorX += pixels;
    return out;
  }

  /// Saved states hold these fields as they are.
  WrappingClock<24> clock;
  int64_t time = 0;
  int64_t y = 0;
  int64_t vectorX = 0;
  int64_t vectorPolarity = 0;
};

} // namespace

std::unique_ptr<EventReader> readEvt3(CameraInput input) {
  return std::make_unique<EvtReader<Evt3>>(std::move(input));
}

} // namespace snncc::formats
