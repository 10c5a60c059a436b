#include "runtime/formats/input/InputFormat.h"

#include "runtime/support/Numbers.h"
#include "runtime/support/Text.h"

namespace snncc::formats {

std::optional<SampleRange> SampleRange::parse(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos)
    return std::nullopt;
  const auto parseBound = [](std::string_view bound, int64_t absent) {
    return bound.empty() ? absent : parseWhole(bound).value_or(-1);
  };
  const SampleRange range{parseBound(text.substr(0, colon), 0),
                          parseBound(text.substr(colon + 1), INT64_MAX)};
  return range.first >= 0 && range.end > range.first ? std::optional(range) : std::nullopt;
}

Range InputFormat::selectSamples(const std::string &path, int64_t total) const {
  const auto [first, end] = samples.value_or(SampleRange());
  if (first >= total)
    throw Error(path, fmt::format("--samples starts at {}, but the input has {}", first,
                                  counted(total, "sample")));
  return {first, std::min(end, total) - first};
}

void InputFormat::checkUnpacked(const std::string &path, std::string_view contents) const {
  if (packedTime)
    throw Error(path,
                fmt::format("packed input must be an array of uint8, but this is {}", contents),
                "leave out --packed");
}

void InputFormat::checkFitsEvents(const std::string &path) const {
  checkUnpacked(path, "events");
  if (repeat)
    throw Error(path, "only steps can be repeated, but this is events", "leave out --repeat");
}

} // namespace snncc::formats
