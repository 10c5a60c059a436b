#include "compiler/reference/Functions.h"

#include "compiler/reference/Numbers.h"

#include "llvm/ADT/APInt.h"

#include <numbers>

namespace snncc::reference {
namespace {

/// Computes first + x * (second + x * (...)), with each coefficient rounded to the type of x.
template <typename Real> Real poly(Real x, double first, auto... others) {
  if constexpr (sizeof...(others) == 0)
    return static_cast<Real>(first);
  else
    return static_cast<Real>(first) + x * poly(x, others...);
}

/// Returns exp(r) - 1, for a small r.
float expm1Series(float r) {
  return r + (r * r) * poly(r, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040);
}

/// Returns m and e with x = m * 2^e and m near 1, for a positive and finite x.
std::pair<float, float> split(float x) {
  int e = 0;
  const float m = std::frexp(x, &e);
  return m < 0.70710677F ? std::pair(2 * m, e - 1) : std::pair(m, e);
}

/// Returns a^y, for a positive and finite a and a finite y.
float positivePower(float a, float y) {
  const auto [m, e] = split(a);
  const double s = (m - 1.0) / (m + 1.0);
  const double ln = s * poly(s * s, 2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13);
  const double t = std::clamp(y * (e + ln * std::numbers::log2e), -200.0, 200.0);
  const double n = std::nearbyint(t);
  const double series = poly((t - n) * std::numbers::ln2, 1, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24,
                             1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320);
  return static_cast<float>(std::ldexp(series, static_cast<int>(n)));
}

/// Returns j and r with a = j * pi/2 + r, modulo whole turns. `a` is finite and not negative.
std::pair<uint64_t, float> reduce(float a) {
  if (a < 1)
    return {0, a};
  // This is floor(2/pi * 2^200).
  static const llvm::APInt kTwoOverPi(256, "a2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe",
                                      16);
  const int k = std::ilogb(a);
  const auto m = static_cast<uint64_t>(std::ldexp(a, 23 - k));
  const uint64_t t = (kTwoOverPi.lshr(200 - (k + 71)) * m).extractBitsAsZExtValue(64, 32);
  const uint64_t j = (t >> 62) + (t >> 61 & 1);
  const auto rest = static_cast<double>(static_cast<int64_t>(t - (j << 62)));
  return {j, static_cast<float>(rest * std::ldexp(std::numbers::pi, -63))};
}

/// Returns sin(j * pi/2 + r).
float wave(uint64_t j, float r) {
  const float z = r * r;
  const float value =
      j % 2 == 0
          ? r + (r * z) * poly(z, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800)
          : poly(z, 1, -1.0 / 2, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800);
  return j % 4 < 2 ? value : -value;
}

} // namespace

float cellExp(float x) {
  if (std::isnan(x))
    return x;
  const float c = minimum(maximum(x, -104.0F), 89.0F);
  const float n = (c * 1.44269504F + 12582912.0F) - 12582912.0F;
  const float r = (c - n * 0.693359375F) - n * -2.12194440e-4F;
  const float h = std::floor(n / 2);
  const auto twoToThe = [](float power) { return std::ldexp(1.0F, static_cast<int>(power)); };
  return ((1 + expm1Series(r)) * twoToThe(h)) * twoToThe(n - h);
}

float cellTanh(float x) {
  const float d = std::abs(x) + std::abs(x);
  const float t = d < 0.35F ? expm1Series(d) / (expm1Series(d) + 2) : 1 - 2 / (cellExp(d) + 1);
  return x < 0 ? -t : t;
}

float cellErf(float x) {
  const float a = minimum(4.0F, std::abs(x));
  const float t = a < 1 ? a + a * poly(a * a, 0.12837917, -0.37612626, 0.11283579, -0.026853347,
                                       0.005187162, -0.0007997853, 7.806903e-05)
                        : 1 - cellExp(poly(a - 1, -1.8496056, -2.63896, -0.8432181, -0.04104715,
                                           0.009046319, -0.0011569681));
  return std::copysign(t, x);
}

float cellLog(float x) {
  // The C standard fixes these cases, so that every library agrees on them.
  if (x <= 0 || !std::isfinite(x))
    return std::log(x);
  const auto [m, e] = split(x);
  const float f = m - 1;
  const float s = f / (f + 2);
  const float z = s * s;
  const float c = s * (f - z * poly(z, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9));
  return e * 0.693145751953125F + (f + (e * 1.42860677e-6F - c));
}

float cellPow(float x, float y) {
  // The C standard says nothing of a signalling NaN, which glibc does not ignore here.
  if (x == 1 || y == 0)
    return 1;
  // The standard does fix these cases.
  if (x == 0 || !std::isfinite(x) || !std::isfinite(y) || (x < 0 && y != std::floor(y)))
    return std::pow(x, y);
  if (y == 2)
    return x * x;
  const float power = positivePower(std::abs(x), y);
  return x < 0 && std::fmod(y, 2.0F) != 0 ? -power : power;
}

float cellSin(float x) {
  if (!std::isfinite(x))
    return NAN;
  const auto [j, r] = reduce(std::abs(x));
  return std::signbit(x) ? -wave(j, r) : wave(j, r);
}

float cellCos(float x) {
  if (!std::isfinite(x))
    return NAN;
  const auto [j, r] = reduce(std::abs(x));
  return wave(j + 1, r);
}

} // namespace snncc::reference
