// exp and tanh in a cell: the C library's for a double, and docs/arithmetic.md's for a float.
#pragma once

#include "compiler/reference/Numbers.h"

namespace snncc::reference {

inline double cellExp(double x) { return std::exp(x); }
inline double cellTanh(double x) { return std::tanh(x); }

/// exp(r) - 1, for a small r.
inline float expm1Series(float r) {
  const float high = 1.0F / 120 + r * (1.0F / 720 + r * (1.0F / 5040));
  return r + (r * r) * (1.0F / 2 + r * (1.0F / 6 + r * (1.0F / 24 + r * high)));
}

inline float cellExp(float x) {
  if (std::isnan(x))
    return x;
  const float c = minimum(maximum(x, -104.0F), 89.0F);
  const float n = (c * 1.44269504F + 12582912.0F) - 12582912.0F;
  const float r = (c - n * 0.693359375F) - n * -2.12194440e-4F;
  const float h = std::floor(n / 2);
  const auto twoToThe = [](float power) { return std::ldexp(1.0F, static_cast<int>(power)); };
  return ((1 + expm1Series(r)) * twoToThe(h)) * twoToThe(n - h);
}

inline float cellTanh(float x) {
  const float d = std::abs(x) + std::abs(x);
  const float t = d < 0.35F ? expm1Series(d) / (expm1Series(d) + 2) : 1 - 2 / (cellExp(d) + 1);
  return x < 0 ? -t : t;
}

} // namespace snncc::reference
