#include "runtime/io/InputFormat.h"

#include "runtime/io/Numbers.h"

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

} // namespace snncc::io
