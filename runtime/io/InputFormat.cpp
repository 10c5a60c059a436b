#include "runtime/io/InputFormat.h"

#include "runtime/io/Numbers.h"
#include "runtime/io/Text.h"

namespace snncc::io {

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

std::optional<int64_t> InputFormat::parseRepeat(std::string_view text) {
  const int64_t steps = parseWhole(text).value_or(0);
  return steps > 0 && steps <= Binning::kLargestCount ? std::optional(steps) : std::nullopt;
}

Range InputFormat::selectSamples(const std::string &path, int64_t total) const {
  const auto [first, end] = samples.value_or(SampleRange());
  if (first >= total)
    throw Error(path, concat("--samples starts at ", first, ", but the input has ",
                             counted(total, "sample")));
  return {first, std::min(end, total) - first};
}

void InputFormat::checkUnpacked(const std::string &path, std::string_view contents) const {
  if (packedTime)
    throw Error(path, concat("packed input must be an array of uint8, but this is ", contents),
                "leave out --packed");
}

void InputFormat::checkFitsEvents(const std::string &path) const {
  checkUnpacked(path, "events");
  if (repeat)
    throw Error(path, "only steps can be repeated, but this is events", "leave out --repeat");
}

} // namespace snncc::io
