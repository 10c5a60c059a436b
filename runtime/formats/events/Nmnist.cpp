// Reads the .bin files of N-MNIST and N-Caltech101, which hold a sample each.
#include "runtime/formats/events/Events.h"

#include "runtime/support/Text.h"

#include <array>

namespace snncc::formats {
namespace {

constexpr size_t kEventBytes = 5;

/// The camera has no such row. It marks that the clock has wrapped, as Tonic reads it too.
constexpr int64_t kWrapRow = 240;
constexpr int64_t kWrapMicroseconds = 1 << 13;

constexpr std::array<std::string_view, 4> kFields{"x", "y", "p", "t"};

class NmnistReader : public EventReader {
public:
  NmnistReader(const std::string &file, Bytes contents, int64_t ticksInMicrosecond)
      : EventReader(file, {file, kFields}), contents(std::move(contents)),
        ticksInMicrosecond(ticksInMicrosecond) {}

  std::span<const Event> next() override {
    returned += count;
    for (count = 0; count < events.size() && offset < contents.span.size(); offset += kEventBytes) {
      const uint8_t *bytes = &contents.span[offset];
      if (bytes[1] == kWrapRow)
        wrapped += kWrapMicroseconds;
      else
        events[count++] = {.t = (wrapped + ((bytes[2] & 0x7f) << 16 | bytes[3] << 8 | bytes[4])) *
                                ticksInMicrosecond,
                           .x = bytes[0],
                           .y = bytes[1],
                           .p = bytes[2] >> 7};
    }
    return std::span(events).first(count);
  }

  std::string positionOf(size_t index) const override {
    return fmt::format("event {}", returned + index);
  }

private:
  Bytes contents;
  int64_t ticksInMicrosecond;
  size_t offset = 0;
  int64_t wrapped = 0;
  /// These count the events returned before the last call, and by the last call.
  size_t returned = 0;
  size_t count = 0;
  std::array<Event, kMostAtATime> events;
};

} // namespace

std::unique_ptr<EventFile> parseNmnist(const std::string &path, const Bytes &contents,
                                       TimeUnit unit) {
  if (contents.span.size() % kEventBytes != 0)
    throw Error(path,
                fmt::format("an N-MNIST event has {} bytes, but the file has {}, so it is cut "
                            "short or in another format",
                            kEventBytes, contents.span.size()),
                "copy the file again");
  return std::make_unique<SingleSample>([=] {
    return std::make_unique<NmnistReader>(path, contents,
                                          1000 / static_cast<int64_t>(tickOf(unit)));
  });
}

} // namespace snncc::formats
