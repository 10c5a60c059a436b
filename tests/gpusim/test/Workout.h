// Code that is compiled both for the host and, by LLVM, to PTX, where there is no library.
#pragma once

namespace gpusim::test::workout {

constexpr unsigned kInputs = 8, kOutputs = 8;

using Bytes = signed char __attribute__((ext_vector_type(4)));
using Shorts = unsigned short __attribute__((ext_vector_type(2)));
using Floats = float __attribute__((ext_vector_type(2)));
using Long = unsigned long long;

inline unsigned fold(Long value) { return unsigned(value ^ value >> 32); }
inline unsigned bitsOf(float value) { return __builtin_bit_cast(unsigned, value); }
inline float toReal(unsigned word) { return float(int(word) >> 8) / 65536; }

inline unsigned integers(unsigned a, unsigned b, unsigned c) {
  Long wide = Long{a} << 32 | b;
  unsigned __int128 product = static_cast<unsigned __int128>(wide) * (wide + c) + wide;
  return a / (b % 1000 + 1) + int(a) % 77 + int(b) / int(c % 50 + 1) + fold(wide / (c | 1)) +
         fold(Long(product >> 64)) + fold(Long(static_cast<long long>(wide) >> c % 64)) +
         short(a) * static_cast<signed char>(b);
}

inline unsigned bits(unsigned a, unsigned b, unsigned c) {
  return __builtin_rotateleft32(a, b) ^ __builtin_bswap32(c) ^ __builtin_bitreverse32(b) ^
         (__builtin_popcount(a) + __builtin_ctz(b | 1024) + __builtin_clzll(c | 1)) ^
         (a >> 7 & 0x3ff) ^ (int(b << 5) >> 20) ^ fold(__builtin_rotateright64(a, c));
}

inline unsigned vectors(unsigned a, unsigned b) {
  Bytes bytes =
      __builtin_elementwise_max(__builtin_bit_cast(Bytes, a).wzxy, __builtin_bit_cast(Bytes, b));
  Shorts x = __builtin_bit_cast(Shorts, a), y = __builtin_bit_cast(Shorts, b);
  Floats reals = {toReal(a), toReal(b)};
  reals = reals * reals.yx + reals;
  return __builtin_bit_cast(unsigned, bytes) + fold(__builtin_bit_cast(Long, reals)) +
         __builtin_bit_cast(unsigned, __builtin_elementwise_min(x + y, x.yx));
}

inline unsigned reals(float x, float y, float z) {
  double precise = double(x) * y / (__builtin_fabs(double(z)) + 0.1);
  float mixed = __builtin_fmaf(x, y, z) + __builtin_sqrtf(__builtin_fabsf(x)) +
                __builtin_floorf(y) + __builtin_rintf(z) + __builtin_copysignf(x, z) +
                __builtin_fmaxf(x, y);
  return bitsOf(mixed) ^ bitsOf(float(precise)) ^ unsigned(int(precise)) ^ bitsOf(x * 0x1p-135F);
}

inline unsigned halves(float x, float y) {
  auto a = _Float16(x), b = _Float16(y);
  _Float16 product = a * b, difference = product - a;
  return __builtin_bit_cast(unsigned short, difference) + bitsOf(a < b ? a : -b);
}

/// Nested loops whose trip counts, early exits and cases differ from thread to thread.
inline unsigned branches(const unsigned *in) {
  unsigned sum = 0;
  for (unsigned outer = 0; outer < in[0] % 9; ++outer) {
    for (unsigned left = in[outer] & 0x10493; left; left &= left - 1) {
      if ((sum ^ left) % 7 == 0)
        break;
      sum += in[__builtin_ctz(left) % kInputs];
    }
    switch (sum % 8) {
    case 0:
      continue;
    case 1:
      sum ^= in[1];
      break;
    case 2:
      sum *= 31;
      break;
    case 3:
      sum = sum / (in[2] | 1) + 5;
      break;
    case 4:
      sum = ~sum;
      break;
    case 5:
      return sum + outer;
    default:
      sum += 3;
    }
    sum += in[7] >> outer;
  }
  return sum;
}

/// Indexes an array on the stack and a constant one at run time.
inline unsigned tables(const unsigned *in) {
  static constexpr short kPrimes[] = {2, -3, 5, -7, 11, -13, 17, -19};
  unsigned char counts[16] = {};
  for (unsigned index = 0; index < kInputs; ++index)
    counts[in[index] % 16] += kPrimes[in[index] >> 29];
  return counts[in[0] % 16] + 256 * counts[in[1] >> 28];
}

/// Mixes one thread's inputs into its outputs by as many kinds of instruction as it can.
inline void run(const unsigned *in, unsigned *out) {
  out[0] = integers(in[0], in[1], in[2]);
  out[1] = bits(in[3], in[4], in[5]);
  out[2] = vectors(in[6], in[7]);
  out[3] = reals(toReal(in[0]), toReal(in[3]), toReal(in[6]));
  out[4] = halves(toReal(in[1]), toReal(in[4]));
  out[5] = branches(in);
  out[6] = tables(in);
  out[7] = bitsOf(float(static_cast<long long>(Long{in[2]} << 32 | in[5])) + float(in[7]));
}

} // namespace gpusim::test::workout
