// A static library is linked by its user's C compiler, with whatever options they choose. These
// functions stand in for those that it cannot count on. Nothing else holds them: the linker's
// --wrap, in compiler/emit/link/Link.cpp, sends the calls here.

#include <climits>
#include <cmath>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): --wrap fixes the names.
extern "C" {

// A C compiler does not link libm unasked, but libc has modf and frexp. Each result is exact, and
// so has libm's bits.

double __wrap_floor(double x) {
  double whole = 0;
  return std::modf(x, &whole) < 0 ? whole - 1 : whole;
}

double __wrap_ceil(double x) { return -__wrap_floor(-x); }
float __wrap_floorf(float x) { return static_cast<float>(__wrap_floor(x)); }
float __wrap_ceilf(float x) { return static_cast<float>(__wrap_ceil(x)); }

double __wrap_round(double x) {
  double whole = 0;
  return std::abs(std::modf(x, &whole)) >= 0.5 ? whole + std::copysign(1, x) : whole;
}

int __wrap_ilogb(double x) {
  if (x == 0)
    return FP_ILOGB0;
  if (!std::isfinite(x))
    return std::isnan(x) ? FP_ILOGBNAN : INT_MAX;
  int exponent = 0;
  std::frexp(x, &exponent);
  return exponent - 1;
}

// `gcc -static` writes no index of the unwind tables, and instead registers them with the program's
// own unwinder. So the library's private one asks that, or else any exception would abort.

const void *__real__Unwind_Find_FDE(void *address, void *bases);
[[gnu::weak, gnu::visibility("default")]] const void *__outer__Unwind_Find_FDE(void *address,
                                                                               void *bases);

const void *__wrap__Unwind_Find_FDE(void *address, void *bases) {
  const void *entry = __real__Unwind_Find_FDE(address, bases);
  return entry || !__outer__Unwind_Find_FDE ? entry : __outer__Unwind_Find_FDE(address, bases);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
