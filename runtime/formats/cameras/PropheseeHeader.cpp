#include "runtime/formats/cameras/PropheseeHeader.h"

#include "runtime/formats/cameras/TextHeader.h"
#include "runtime/support/Text.h"

namespace snncc::formats {
namespace {

/// The values of the keys that matter, as they are written.
struct Keys {
  void set(Split entry) {
    const std::pair<std::string_view, std::string &> places[] = {
        {"format", format},   {"evt", evt},     {"geometry", geometry}, {"system_ID", systemId},
        {"version", version}, {"width", width}, {"height", height},     {"data", data}};
    for (const auto &[key, value] : places)
      if (equalsInAnyCase(entry.before, key))
        value = entry.after;
  }

  std::string format, evt, geometry, systemId, version, width, height, data;
};

Error contradiction(const CameraInput &input, std::string_view one, std::string_view other) {
  return input.error(fmt::format("the header gives both {} and {}", quote(one), quote(other)),
                     "remove the line that is wrong");
}

std::optional<SensorSize> findSensor(const Keys &keys, const CameraInput &input) {
  std::optional<SensorSize> stated;
  if (!keys.width.empty() && !keys.height.empty())
    stated = input.parseSensor(keys.width, keys.height);
  if (!keys.geometry.empty()) {
    const auto [width, height] = splitAt(keys.geometry, "xX");
    const SensorSize geometry = input.parseSensor(width, height);
    if (stated.value_or(geometry) != geometry)
      throw contradiction(input, keys.width + "x" + keys.height, keys.geometry);
    return geometry;
  }
  if (stated)
    return stated;
  if (isOneOf(keys.systemId, {"21", "28", "35", "40", "41"}))
    return SensorSize{640, 480};
  if (isOneOf(keys.systemId, {"26", "30", "31", "39", "48", "49", "50"}))
    return SensorSize{1280, 720};
  return std::nullopt;
}

} // namespace

PropheseeHeader::PropheseeHeader(CameraInput &input) {
  Keys keys;
  while (const std::optional<std::string> line = readHeaderLine(input, "% ")) {
    if (equalsInAnyCase(*line, "end"))
      break;
    keys.set(splitAt(*line, " \t"));
  }

  // The format has keys of its own, as in "EVT3;height=720;width=1280".
  const std::string formatLine = keys.format;
  Split parts = splitAt(formatLine, ";");
  format = parts.before;
  while (!parts.after.empty()) {
    parts = splitAt(parts.after, ";");
    keys.set(splitAt(parts.before, "="));
  }
  if (!format.empty() && !startsInAnyCase(format, "EVT" + keys.evt.substr(0, 1)) &&
      !keys.evt.empty())
    throw contradiction(input, "evt " + keys.evt, "format " + format);
  if (format.empty() && !keys.evt.empty()) {
    const auto [major, minor] = splitAt(keys.evt, ".");
    format = fmt::format("EVT{}{}", major, minor == "0" ? "" : minor);
  }
  version = keys.version;
  describesContents = !keys.data.empty();
  input.sensor = findSensor(keys, input);
}

} // namespace snncc::formats
