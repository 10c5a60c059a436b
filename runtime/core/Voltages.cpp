#include "runtime/core/Voltages.h"

#include <algorithm>
#include <cmath>

namespace snncc::core {

std::vector<const abi::StatePart *> voltagesOf(const abi::Descriptor &descriptor) {
  std::vector<const abi::StatePart *> parts;
  for (const abi::StatePart *part : *descriptor.state_parts())
    // A probe's copy of a cell shares the cell's values.
    if (part->is_voltage() && std::ranges::count(parts, part->first(), &abi::StatePart::first) == 0)
      parts.push_back(part);
  return parts;
}

void nudgeVoltages(std::span<float> voltages, double share) {
  // A neuron at zero must move too, on the scale of its layer.
  float largest = 0;
  for (const float voltage : voltages)
    largest = std::max(largest, std::abs(voltage));
  const float least = largest > 0 ? std::min(largest, 1.0F) : 1;
  for (float &voltage : voltages)
    if (std::isfinite(voltage))
      voltage = static_cast<float>(voltage + share * std::max(std::abs(voltage), least));
}

} // namespace snncc::core
