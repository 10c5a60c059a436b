#include "runtime/formats/array/Port.h"

#include "runtime/support/Text.h"

#include <cmath>

namespace snncc::formats {

bool admits(ValueKind kind, double value) {
  if (kind == ValueKind::Real)
    return std::isfinite(static_cast<float>(value)) == std::isfinite(value);
  return value >= 0 && value <= (kind == ValueKind::Spikes ? 1 : 255) && value == std::floor(value);
}

std::string describeBadValue(ValueKind kind, std::string_view position, double value) {
  return fmt::format("{} holds {}, but the model takes {}", position, describeNumber(value),
                     kind == ValueKind::Real     ? "values that fit float32"
                     : kind == ValueKind::Spikes ? "spikes (0 or 1)"
                                                 : "counts (whole numbers from 0 to 255)");
}

std::string adviseOnBadValue(ValueKind kind, double value) {
  if (kind == ValueKind::Real)
    return {};
  return fmt::format(
      "recompile a NIR model with --input {}, or change the input type of a .mlir model",
      admits(ValueKind::Counts, value) ? "counts" : "real");
}

} // namespace snncc::formats
