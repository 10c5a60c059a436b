#include "compiler/driver/commands/ConvertRecording.h"

#include "runtime/formats/npy/Writers.h"
#include "runtime/support/Text.h"

#include <array>

namespace snncc {
namespace {

using formats::DType, formats::Event, formats::SensorSize;

/// The arrays are added in this order.
enum Member { Times, Columns, Rows, Polarities, Origin, Sensor };

/// Events that wait to be written, in the types that the file holds.
struct Piece {
  static constexpr size_t kEvents = 1 << 16;

  void add(const Event &event, int64_t time) {
    t.push_back(time);
    x.push_back(static_cast<uint16_t>(event.x));
    y.push_back(static_cast<uint16_t>(event.y));
    p.push_back(event.p > 0 ? 1 : 0);
  }

  void moveTo(formats::NpzWriter &writer) {
    const auto move = [&](Member member, auto &values) {
      writer.writeAt(member, first, values);
      values.clear();
    };
    const int64_t following = end();
    move(Times, t);
    move(Columns, x);
    move(Rows, y);
    move(Polarities, p);
    first = following;
  }

  int64_t end() const { return first + std::ssize(t); }

  int64_t first = 0;
  std::vector<int64_t> t;
  std::vector<uint16_t> x;
  std::vector<uint16_t> y;
  std::vector<uint8_t> p;
};

/// Says what is wrong with an event, if anything.
std::optional<std::string> findFault(const Event &event, std::optional<SensorSize> sensor) {
  if (std::min(event.x, event.y) < 0 || std::max(event.x, event.y) > UINT16_MAX)
    return fmt::format("x is {} and y is {}, but both run from 0 to {}", event.x, event.y,
                       UINT16_MAX);
  if (sensor && (event.x >= sensor->width || event.y >= sensor->height))
    return fmt::format("x is {} and y is {}, but the sensor is {}x{}", event.x, event.y,
                       sensor->width, sensor->height);
  if (event.p < -1 || event.p > 1)
    return fmt::format("p is {}, but the polarities are 0 (or -1) and 1", event.p);
  return std::nullopt;
}

} // namespace

void convertRecording(formats::EventReader &reader, int64_t count, const std::string &outputPath) {
  const std::optional<SensorSize> sensor = reader.sensor();
  formats::NpzWriter writer(outputPath);
  writer.add("t", {count}, DType::Int64);
  writer.add("x", {count}, DType::UInt16);
  writer.add("y", {count}, DType::UInt16);
  writer.add("p", {count}, DType::UInt8);
  writer.add("origin", {}, DType::Int64);
  if (sensor) {
    writer.add("sensor", {2}, DType::Int64);
    writer.writeAt(Sensor, 0, std::array{sensor->width, sensor->height});
  }

  Piece piece;
  int64_t origin = 0;
  for (std::span<const Event> events; piece.end() <= count && !(events = reader.next()).empty();) {
    if (piece.end() == 0)
      origin = events.front().t;
    if (piece.t.size() >= Piece::kEvents)
      piece.moveTo(writer);
    for (const Event &event : events) {
      int64_t time = 0;
      std::optional<std::string> fault = findFault(event, sensor);
      if (__builtin_sub_overflow(event.t, origin, &time))
        fault = fmt::format("t is {}, which is too far from the first time, {}", event.t, origin);
      if (fault)
        throw Error(reader.path,
                    fmt::format("{}: {}", reader.positionOf(&event - events.data()), *fault),
                    "the file is damaged, or its header is wrong");
      piece.add(event, time);
    }
  }
  if (piece.end() != count)
    throw Error(reader.path, "the file changed while it was being read");
  piece.moveTo(writer);
  writer.writeAt(Origin, 0, std::array{origin});
  writer.commit();
}

} // namespace snncc
