// What the readers of all camera formats share.
#pragma once

#include "runtime/formats/cameras/Cameras.h"
#include "runtime/support/ByteSource.h"

#include <array>

namespace snncc::formats {

/// A file or a pipe that is about to be read.
struct CameraInput {
  Error error(std::string_view cause, std::string_view note = kSaveAgain) const {
    return {name, cause, note};
  }
  /// Takes a size as a header spells it, and throws unless a sensor can have it.
  SensorSize parseSensor(std::string_view width, std::string_view height) const;

  std::string name;
  ByteSource bytes;
  /// The number of bytes in a file. A pipe's is not known.
  uint64_t size = UINT64_MAX;
  std::optional<SensorSize> sensor;
  /// These hold if the format counts columns from the right, or rows from the bottom.
  bool flipsX = false;
  bool flipsY = false;
};

/// Follows a clock of a few bits. It has wrapped when it falls by over half its range.
template <int kBits> class WrappingClock {
public:
  int64_t unwrap(int64_t time) {
    // Only a crafted file wraps this often, and its times then stop short of overflowing.
    constexpr int64_t kMostElapsed = int64_t{1} << 62;
    if (last - time > kRange / 2) [[unlikely]]
      elapsed = std::min(elapsed + kRange, kMostElapsed);
    last = time;
    return elapsed + time;
  }

private:
  static constexpr int64_t kRange = int64_t{1} << kBits;

  int64_t last = 0;
  int64_t elapsed = 0;
};

/// A format only decodes. This class turns its events upright, and keeps its notes.
class CameraReader : public EventReader {
public:
  explicit CameraReader(CameraInput source);

  std::span<const Event> next() final;
  std::string positionOf(size_t index) const final;
  std::optional<SensorSize> sensor() const final { return input.sensor; }
  bool isCamera() const final { return true; }
  std::vector<std::string> notes() const final { return remarks; }

  CameraProgress progress() const;
  /// Goes on from the decoder of a progress. The sensor of a new header takes precedence.
  void resume(std::string_view saved);

protected:
  /// Stores up to kMostAtATime events and returns their end, which is `out` only when the input has
  /// ended. It waits for input only while it has stored nothing.
  virtual Event *decode(Event *out) = 0;

  /// A format whose words depend on earlier ones keeps that in a saved state. Restoring returns
  /// false for the bytes of another format.
  virtual std::string saveDecoder() const { return {}; }
  virtual bool restoreDecoder(std::string_view saved) { return saved.empty(); }

  /// Keeps each note once.
  void addNote(std::string note);
  /// Drops the rest of a file, which is too short for the "word" or "packet" that starts here.
  void dropIncomplete(std::string_view noun);
  /// Returns whether the next `count` bytes are there. If only some are, it drops those.
  bool hasWhole(size_t count, std::string_view noun);

  CameraInput input;

private:
  void turnUpright(std::span<Event> decoded) const;

  std::vector<std::string> remarks;
  /// These count the events returned before the last call, and by the last call.
  size_t returned = 0;
  size_t lastCount = 0;
  std::array<Event, kMostAtATime> events;
};

/// Reads a format that is a series of words of one size. `Decoder` has
///
///     kBytes and kNoun                        the size of a word, and what messages call it
///     kMostEvents                             the room that one word needs
///     Event *decode(const uint8_t *, Event *) stores a word's events, and returns their end
template <typename Decoder> class WordReader : public CameraReader {
public:
  explicit WordReader(CameraInput source, Decoder decoder = {})
      : CameraReader(std::move(source)), decoder(decoder) {}

protected:
  Event *decode(Event *out) override {
    Event *end = out;
    while (end == out && hasWhole(Decoder::kBytes, Decoder::kNoun))
      end = decodeAvailable(out);
    return end;
  }

  Decoder decoder;

private:
  Event *decodeAvailable(Event *out) {
    // A copy stays in registers, whereas any store of an event might change a member.
    Decoder local = decoder;
    const std::span<const uint8_t> bytes = input.bytes.available();
    const uint8_t *word = bytes.data();
    const uint8_t *const lastWord = word + bytes.size() - Decoder::kBytes;
    const Event *const lastRoom = out + kMostAtATime - Decoder::kMostEvents;
    for (; word <= lastWord && out <= lastRoom; word += Decoder::kBytes)
      out = local.decode(word, out);
    input.bytes.skip(word - bytes.data());
    decoder = local;
    return out;
  }
};

/// Reads the words of EVT2 or EVT3, which mean nothing until one has set the high bits of the time.
template <typename Decoder> class EvtReader final : public WordReader<Decoder> {
public:
  using WordReader<Decoder>::WordReader;

private:
  Event *decode(Event *out) override {
    ByteSource &bytes = this->input.bytes;
    while (!hasTime && bytes.has(Decoder::kBytes)) {
      hasTime = Decoder::setsHighTime(bytes.available().data());
      if (!hasTime)
        hasSkipped = bytes.skip(Decoder::kBytes);
    }
    if (hasSkipped && !hasTime)
      this->addNote("no word gives the time, so there are no events: check the format");
    return WordReader<Decoder>::decode(out);
  }

  /// Saved states hold the decoder's fields as they are.
  std::string saveDecoder() const override {
    return {reinterpret_cast<const char *>(&this->decoder), hasTime ? sizeof(Decoder) : 0};
  }
  bool restoreDecoder(std::string_view saved) override {
    hasTime = saved.size() == sizeof(Decoder);
    if (hasTime)
      this->decoder = loadLittle<Decoder>(bytesOf(saved).data());
    return hasTime || saved.empty();
  }

  bool hasTime = false;
  bool hasSkipped = false;
};

/// Returns `count` bits of a word, from bit `lowest` up.
constexpr int64_t bitsOf(uint32_t word, int lowest, int count) {
  return word >> lowest & ((uint32_t{1} << count) - 1);
}

} // namespace snncc::formats
