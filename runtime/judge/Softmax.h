// A softmax in float64 that has the same bits on every machine, which the C library's exp does not.
#pragma once

#include <span>

namespace snncc::judge {

/// Returns e^x to within an ulp, for an x that is not above zero. NaN stays NaN.
double portableExp(double x);

/// Replaces the values by their softmax. It subtracts their maximum first, and sums in order.
void applySoftmax(std::span<double> values);

} // namespace snncc::judge
