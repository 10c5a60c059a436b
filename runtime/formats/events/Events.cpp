#include "runtime/formats/events/Events.h"

#include "runtime/support/Text.h"

#include <algorithm>
#include <array>

namespace snncc::formats {
namespace {

struct Member {
  int64_t Event::*member;
  /// The usual name comes first, and wins if a file has several.
  std::array<std::string_view, 4> names;

  bool isCalled(std::string_view name) const { return !name.empty() && isOneOf(name, names); }
};

constexpr Member kTime{&Event::t, {"t", "ts", "time", "timestamp"}};
constexpr Member kColumn{&Event::x, {"x"}};
constexpr std::array kMembers{kTime, kColumn, Member{&Event::y, {"y"}},
                              Member{&Event::p, {"p", "pol", "polarity", "on"}}};
/// Ignoring such a field would merge all samples into one.
constexpr Member kSample{nullptr, {"sample", "sample_id", "trial", "trial_id"}};

bool has(std::span<const std::string_view> names, const Member &member) {
  return std::ranges::any_of(names, [&](auto name) { return member.isCalled(name); });
}

const Binning &required(const std::string &path, const std::optional<Binning> &binning) {
  if (!binning)
    throw Error(path, "the input is events, but the model has no binning to make steps of them",
                fmt::format("pass --binning here or to the compiler, as in --binning {}",
                            Binning::kExample));
  return *binning;
}

void adoptSensor(Binning &binning, SensorSize sensor, const std::string &path) {
  const std::string size = fmt::format("{}x{}", sensor.width, sensor.height);
  if (std::min(sensor.width, sensor.height) < 1 ||
      std::max(sensor.width, sensor.height) > Binning::kLargestCount)
    throw Error(path, fmt::format("the file gives its sensor as {}, which is no size", size),
                fmt::format("a width and a height run from 1 to {}", Binning::kLargestCount));
  if (binning.width == 0) {
    binning.width = sensor.width;
    binning.height = sensor.height;
  } else if (SensorSize{binning.width, std::max<int64_t>(binning.height, 1)} != sensor) {
    const std::string channels = binning.valueOf("channels");
    throw Error(path,
                fmt::format("the sensor is {}, but the binning has channels={}", size, channels),
                fmt::format("give --binning channels={} to scale the whole sensor to the model's "
                            "input, and add crop=WxH+X+Y to keep only a part of it",
                            size));
  }
}

} // namespace

bool EventFields::isKnown(std::string_view name) {
  return std::ranges::any_of(kMembers, [&](const Member &member) { return member.isCalled(name); });
}

bool EventFields::isTimeInAnyUnit(std::string_view name) {
  constexpr std::string_view kGaps = "_ ([/])";
  const size_t end = std::min(name.find_first_of(kGaps), name.size());
  const auto unit = name.substr(std::min(name.find_first_not_of(kGaps, end), name.size()));
  return kTime.isCalled(name.substr(0, end)) &&
         isOneOf(unit.substr(0, unit.find_last_not_of(kGaps) + 1),
                 {"", "s", "sec", "seconds", "ms", "us", "\u00B5s", "ns"});
}

bool EventFields::areAmong(std::span<const std::string_view> names) {
  return has(names, kTime) && has(names, kColumn);
}

EventFields::EventFields(const ArrayLocation &location, std::span<const std::string_view> names) {
  constexpr size_t kLongestList = 200;
  for (size_t column = 0; column < names.size(); ++column) {
    const std::string_view name = names[column];
    const auto known =
        std::ranges::find_if(kMembers, [&](const Member &member) { return member.isCalled(name); });
    if (kSample.isCalled(name))
      throw location.error(
          fmt::format("the field {} is not read, so all would be one sample", quote(name)),
          "save a file for each sample, or an event .npz with offsets; or if this "
          "is one sample, remove the field");
    if (known == kMembers.end() ||
        (!equalsInAnyCase(name, known->names[0]) && has(names, {nullptr, {known->names[0]}}))) {
      if (!name.empty() && unused.size() < kLongestList)
        appendItem(unused, quote(name));
    } else if (const auto twin = std::ranges::find(present, known->member, &Field::member);
               twin != present.end()) {
      throw location.error(fmt::format("the events have {} twice: as {} and as {}", twin->name,
                                       quote(names[twin->column]), quote(name)));
    } else {
      present.push_back({known->names[0], known->member, column});
    }
  }
  if (!areAmong(names))
    throw location.error(
        fmt::format("events need the fields t and x{}{}", unused.empty() ? "" : ", but these have ",
                    unused),
        "name them t, x, y and p, of which y and p may be left out; --binning takes the unit of t");
}

std::vector<std::string> EventFields::checkAgainst(const Binner &binner,
                                                   const std::string &path) const {
  const auto lacks = [&](std::string_view name) {
    return std::ranges::count(present, name, &Field::name) == 0;
  };
  if (binner.hasRows() && lacks("y"))
    throw Error(path, "the events have no y, but the model takes images");
  if ((binner.hasPolarities() || binner.isSigned()) && lacks("p"))
    throw Error(path,
                fmt::format("the events have no polarity, but {}",
                            binner.isSigned() ? "the binning has polarity=signed"
                                              : "the model's input has a plane for each"),
                "give them a field p, pol, polarity or on");
  if (unused.empty())
    return {};
  return {fmt::format("only t, x, y and p are read, and not {}", unused)};
}

Binner binnerFor(const std::string &path, const Port &port, const std::optional<Binning> &binning) {
  return {required(path, binning), port};
}

Binning binningFor(const EventReader &reader, const Port &port,
                   const std::optional<Binning> &given) {
  Binning binning = required(reader.path, given);
  if (reader.isCamera()) {
    binning.origin = binning.origin.value_or(TimeOrigin{.isFirstEvent = true});
    binning.unit = TimeUnit::Microsecond;
  }
  const std::optional<SensorSize> sensor = reader.sensor();
  if (sensor)
    adoptSensor(binning, *sensor, reader.path);
  return Binner(binning, port, sensor ? std::string_view(reader.path) : "--binning").binning();
}

Error EventReader::refuse(int64_t sample, std::span<const Event> events, const Event &event,
                          const Binner &binner) const {
  return {path,
          fmt::format("sample {}, {}: {}", sample, positionOf(&event - events.data()),
                      binner.explainRefusal(event)),
          Binner::kCheckChannels};
}

} // namespace snncc::formats
