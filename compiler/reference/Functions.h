// The functions in a cell: the C library's for a double, and docs/functions.md's for a float.
#pragma once

#include <cmath>

namespace snncc::reference {

inline double cellExp(double x) { return std::exp(x); }
inline double cellTanh(double x) { return std::tanh(x); }
inline double cellErf(double x) { return std::erf(x); }
inline double cellLog(double x) { return std::log(x); }
inline double cellPow(double x, double y) { return std::pow(x, y); }
inline double cellSin(double x) { return std::sin(x); }
inline double cellCos(double x) { return std::cos(x); }

float cellExp(float x);
float cellTanh(float x);
float cellErf(float x);
float cellLog(float x);
float cellPow(float x, float y);
float cellSin(float x);
float cellCos(float x);

} // namespace snncc::reference
