#include "runtime/formats/cameras/CameraReader.h"

#include "runtime/support/Numbers.h"
#include "runtime/support/Text.h"

namespace snncc::formats {
namespace {

constexpr std::array<std::string_view, 4> kFields{"t", "x", "y", "p"};

} // namespace

SensorSize CameraInput::parseSensor(std::string_view width, std::string_view height) const {
  const auto parseSide = [&](std::string_view side, std::string_view text) {
    const int64_t pixels = parseWhole(trim(text)).value_or(0);
    if (pixels < 1 || pixels > UINT16_MAX)
      throw error(fmt::format("the header gives the sensor's {} as {}, but it must be from 1 to {}",
                              side, quote(text), UINT16_MAX));
    return pixels;
  };
  return {parseSide("width", width), parseSide("height", height)};
}

CameraReader::CameraReader(CameraInput source)
    : EventReader(source.name, {source.name, kFields}), input(std::move(source)) {}

std::span<const Event> CameraReader::next() {
  returned += std::exchange(lastCount, 0);
  const std::span<Event> decoded(events.data(), decode(events.data()));
  lastCount = decoded.size();
  if (input.flipsX || input.flipsY)
    turnUpright(decoded);
  return decoded;
}

std::string CameraReader::positionOf(size_t index) const {
  return fmt::format("event {}", returned + index);
}

CameraProgress CameraReader::progress() const {
  const SensorSize size = input.sensor.value_or(SensorSize());
  return {std::string(reinterpret_cast<const char *>(&size), sizeof(size)) + saveDecoder(),
          std::string(Bytes{input.bytes.available(), nullptr}.text())};
}

void CameraReader::resume(std::string_view saved) {
  if (saved.size() < sizeof(SensorSize) || !restoreDecoder(saved.substr(sizeof(SensorSize))))
    throw input.error("the saved state ends among the words of another format",
                      "resume with the --format that it was saved with");
  if (const auto size = loadLittle<SensorSize>(bytesOf(saved).data()); size.width && !input.sensor)
    input.sensor = size;
}

void CameraReader::addNote(std::string note) {
  if (std::ranges::find(remarks, note) == remarks.end())
    remarks.push_back(std::move(note));
}

void CameraReader::dropIncomplete(std::string_view noun) {
  const uint64_t start = input.bytes.offset();
  input.bytes.skip(UINT64_MAX);
  addNote(fmt::format("the last {} is incomplete, and was dropped ({})", noun,
                      counted(input.bytes.offset() - start, "byte")));
}

bool CameraReader::hasWhole(size_t count, std::string_view noun) {
  if (input.bytes.has(count))
    return true;
  if (!input.bytes.available().empty())
    dropIncomplete(noun);
  return false;
}

void CameraReader::turnUpright(std::span<Event> decoded) const {
  const auto [width, height] = *input.sensor;
  for (Event &event : decoded) {
    if (event.x >= width || event.y >= height)
      throw input.error(fmt::format("{} has x={} and y={}, which is outside the {}x{} sensor",
                                    positionOf(&event - decoded.data()), event.x, event.y, width,
                                    height),
                        "the file is damaged, or its header names the wrong sensor");
    event.x = input.flipsX ? width - 1 - event.x : event.x;
    event.y = input.flipsY ? height - 1 - event.y : event.y;
  }
}

} // namespace snncc::formats
