#include "runtime/judge/Softmax.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace snncc::judge {
namespace {

/// These are 1/n!, from n = 14 down to n = 2.
constexpr auto kTaylorTail = [] {
  std::array<double, 13> terms{};
  double factorial = 1;
  for (size_t n = 2; n < terms.size() + 2; ++n) {
    factorial *= static_cast<double>(n);
    terms[terms.size() + 1 - n] = 1 / factorial;
  }
  return terms;
}();

} // namespace

double portableExp(double x) {
  constexpr double kUnderflow = -746;
  // The upper part of ln 2 has so few bits that its product with the exponent is exact.
  constexpr double kLn2Upper = 0x1.62e42feep-1;
  constexpr double kLn2Lower = 0x1.a39ef35793c76p-33;
  if (std::isnan(x))
    return x;
  if (x < kUnderflow)
    return 0;
  const int exponent = static_cast<int>(x * std::numbers::log2e - 0.5);
  const double rest = (x - exponent * kLn2Upper) - exponent * kLn2Lower;
  double tail = 0;
  for (const double term : kTaylorTail)
    tail = tail * rest + term;
  return std::ldexp(1 + (rest + rest * rest * tail), exponent);
}

void applySoftmax(std::span<double> values) {
  const double largest = std::ranges::max(values);
  double total = 0;
  // Spikes have only two values, so the last power is nearly always the one that is needed.
  double argument = 0;
  double power = 1;
  for (double &value : values) {
    const double below = value - largest;
    if (below != 0 && below != argument) {
      argument = below;
      power = portableExp(below);
    }
    value = below == 0 ? 1 : power;
    total += value;
  }
  for (double &value : values)
    value /= total;
}

} // namespace snncc::judge
