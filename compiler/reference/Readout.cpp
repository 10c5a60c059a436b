#include "compiler/reference/Readout.h"

#include <bit>
#include <cmath>
#include <cstdint>

namespace snncc::reference {
namespace {

std::vector<float> toFloats(std::span<const double> values) {
  constexpr auto kCanonicalNaN = std::bit_cast<float>(uint32_t{0x7fc00000});
  std::vector<float> floats;
  floats.reserve(values.size());
  for (const double value : values)
    floats.push_back(std::isnan(value) ? kCanonicalNaN : static_cast<float>(value));
  return floats;
}

} // namespace

std::vector<float> readOut(std::span<const double> sequence, size_t frameSize, Readout readout) {
  if (readout == Readout::Steps)
    return toFloats(sequence);
  if (readout == Readout::Last)
    return toFloats(sequence.last(frameSize));

  std::vector<double> summary(frameSize, readout == Readout::Max ? -INFINITY : 0.0);
  for (size_t index = 0; index < sequence.size(); ++index) {
    const double x = sequence[index];
    double &soFar = summary[index % frameSize];
    if (readout != Readout::Max)
      soFar += x;
    else if (x > soFar || std::isnan(x))
      soFar = x;
  }
  if (readout == Readout::Mean) {
    const size_t steps = sequence.size() / frameSize;
    for (double &sum : summary)
      sum /= static_cast<double>(steps);
  }
  return toFloats(summary);
}

} // namespace snncc::reference
