#include "runtime/io/Classes.h"

#include <algorithm>
#include <cmath>

namespace snncc::io {

std::optional<int64_t> classOf(std::span<const float> readout) {
  if (std::ranges::any_of(readout, [](float value) { return std::isnan(value); }) ||
      std::ranges::adjacent_find(readout, std::ranges::not_equal_to()) == readout.end())
    return std::nullopt;
  return std::ranges::max_element(readout) - readout.begin();
}

} // namespace snncc::io
