// Makes floating-point results the same everywhere: one NaN, and one rounding mode.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace snncc::runtime {

/// Processors disagree on the bits of a NaN, so every NaN that leaves the runtime gets the same.
inline float withCanonicalNan(float value) {
  return std::isnan(value) ? std::bit_cast<float>(0x7fc00000U) : value;
}
inline double withCanonicalNan(double value) {
  return std::isnan(value) ? std::bit_cast<double>(uint64_t{0x7ff8} << 48) : value;
}

/// While it lives, the thread rounds to nearest, keeps denormals and traps on nothing. A host
/// program may have any other mode: loading a library built with -ffast-math is enough.
class StandardFloatMode {
public:
  StandardFloatMode() : callers(get()) { set(kStandard); }
  StandardFloatMode(const StandardFloatMode &) = delete;
  ~StandardFloatMode() { set(callers); }

private:
  // The memory clobbers keep loads and stores, and so the arithmetic between them, in the scope.
#if defined(__x86_64__)
  using Register = uint32_t;
  static constexpr Register kStandard = 0x1f80; // MXCSR with just the exception masks set.

  static Register get() {
    Register mode;
    asm volatile("stmxcsr %0" : "=m"(mode));
    return mode;
  }
  static void set(Register mode) { asm volatile("ldmxcsr %0" : : "m"(mode) : "memory"); }
#elif defined(__aarch64__)
  using Register = uint64_t;
  static constexpr Register kStandard = 0;

  static Register get() {
    Register mode;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void set(Register mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#else
#error "The runtime supports x86-64 and AArch64."
#endif

  Register callers;
};

} // namespace snncc::runtime
