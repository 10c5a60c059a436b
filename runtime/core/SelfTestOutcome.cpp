#include "runtime/core/SelfTestOutcome.h"

#include "runtime/io/Text.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace snncc::core {
namespace {

template <typename Value>
std::optional<std::string> findIn(std::string_view name, std::span<const Value> actual,
                                  std::span<const Value> expected, double tolerance) {
  double largest = 0;
  for (const double value : expected)
    if (std::isfinite(value))
      largest = std::max(largest, std::abs(value));
  for (size_t i = 0; i < expected.size(); ++i) {
    // Widening loses no bit of a float.
    const double got = actual[i], wanted = expected[i];
    if (std::bit_cast<uint64_t>(got) == std::bit_cast<uint64_t>(wanted) ||
        (tolerance > 0 && std::abs(got - wanted) <= tolerance * largest))
      continue;
    return io::concat("element ", i, " of ", name, " is ", got, ", not ", wanted);
  }
  return std::nullopt;
}

} // namespace

std::optional<std::string> findDifference(const Program &program, const Outcome &actual,
                                          const Outcome &expected, double tolerance) {
  for (const abi::StatePart *part : *program.descriptor().state_parts()) {
    const auto own = [&](const Outcome &outcome) {
      return std::span(outcome.state).subspan(part->first(), part->rows() * part->elements());
    };
    if (auto found =
            findIn(part->description()->string_view(), own(actual), own(expected), tolerance))
      return found;
  }
  if (auto found = findIn<float>("the probes", actual.probes, expected.probes, tolerance))
    return found;
  if (auto found = findIn<float>("the output", actual.output, expected.output, tolerance))
    return found;
  return findIn<double>("the readout", actual.summary, expected.summary, tolerance);
}

} // namespace snncc::core
