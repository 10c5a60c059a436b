#include "tests/gpusim/isa/FloatFormat.h"
#include "tests/gpusim/test/Gpu.h"

#include <cfenv>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace gpusim::test {

TEST_CASE("floating-point arithmetic rounds as its modifier says") {
  checkExamples({
      {"add.rn.f32 r0, 1.0, 0f33800000", 0x3f800000},
      {"add.rp.f32 r0, 1.0, 0f00000001", 0x3f800001},
      {"sub.rz.f32 r0, 1.0, 0f00000001", 0x3f7fffff},
      {"sub.rm.f32 r0, 1.0, 1.0", 0x80000000},
      {"mul.rz.f32 r0, 0f7f000000, 4.0", 0x7f7fffff},
      {"mul.rn.f32 r0, 0f7f000000, 4.0", 0x7f800000},
      {"fma.rn.f32 r0, 0f3f800001, 0f3f7ffffe, -1.0", 0xa8800000},
      {"mad.rn.f32 r0, 0f3f800001, 0f3f7ffffe, -1.0", 0xa8800000},
      {"div.rn.f32 r0, 1.0, 3.0", 0x3eaaaaab},
      {"div.rz.f32 r0, 1.0, 3.0", 0x3eaaaaaa},
      {"rcp.rn.f32 r0, -0.0", 0xff800000},
      {"sqrt.rn.f32 r0, 2.0", 0x3fb504f3},
      {"sqrt.rp.f32 r0, 2.0", 0x3fb504f4},
      {"add.rn.f64 d0, 1e-1, 0.2", 0x3fd3333333333334},
      {"div.rp.f64 d0, 1.0, 0d4008000000000000", 0x3fd5555555555556},
      {"fma.rn.f64 d0, 2.0, 3.0, -2.0", 0x4010000000000000},
      {"mov.b64 d1, 0x3f80000040000000; add.rn.f32x2 d0, d1, d1", 0x4000000040800000},
  });
}

TEST_CASE("NaNs, subnormals and zeros are the GPU's") {
  checkExamples({
      {"sub.rn.f32 r0, 0f7f800000, 0f7f800000", 0x7fffffff},
      {"add.rn.f32 r0, 0fffc01234, 1.0", 0x7fffffff},
      {"sqrt.rn.f32 r0, -1.0", 0x7fffffff},
      {"sqrt.rn.f32 r0, -0.0", 0x80000000},
      {"div.rn.f32 r0, 0.0, 0.0", 0x7fffffff},
      {"mul.rn.f32 r0, 0f7f800000, 0.0", 0x7fffffff},
      {"fma.rn.f32 r0, 1.0, 1.0, 0fffc01234", 0x7fffffff},
      {"neg.f32 r0, 0f7fc01234", 0x7fffffff},
      {"min.f32 r0, 0f7fc01234, 0f7fc01234", 0x7fffffff},
      {"cvt.rni.f32.f32 r0, 0f7fc01234", 0x7fffffff},
      {"cvt.rn.f32.f64 r0, 0dfff8000000000000", 0x7fffffff},
      {"mov.f32 r0, 0fffc01234", 0xffc01234},
      {"mul.rn.f32 r0, 0f00800000, 0.5", 0x00400000},
      {"mul.rn.ftz.f32 r0, 0f80800000, 0.5", 0x80000000},
      {"mul.rn.ftz.f32 r0, 0f00400000, 8.0", 0},
      {"add.rn.sat.f32 r0, 0.75, 0.75", 0x3f800000},
      {"add.rn.sat.f32 r0, 0f7fc00000, 0.75", 0},
      {"neg.f32 r0, 0.0", 0x80000000},
      {"abs.f64 d0, -2.0", 0x4000000000000000},
      {"copysign.f32 r0, -1.0, 2.0", 0xc0000000},
      {"min.f32 r0, 0.0, -0.0", 0x80000000},
      {"max.f32 r0, -0.0, 0.0", 0},
      {"min.f32 r0, 0f7fc00000, 2.0", 0x40000000},
      {"max.f64 d0, 2.0, 0d7ff8000000000000", 0x4000000000000000},
      {"max.NaN.f32 r0, 2.0, 0f7fc00000", 0x7fffffff},
      {"max.f32 r0, 1.0, -3.0, 2.0", 0x40000000},
      {"testp.subnormal.f32 p0, 0f00000001; testp.normal.f32 p1, 0.0", 3},
      {"testp.finite.f64 p0, 0d7ff0000000000000; testp.number.f64 p1, 0d7ff0000000000000", 2},
      {"testp.notanumber.f32 p0, 0f7fc00000; testp.infinite.f32 p1, 0f7fc00000", 1},
  });
}

TEST_CASE("half precision") {
  checkExamples({
      {"mov.b16 h1, 0x3c00; mov.b16 h2, 0x1000; add.rn.f16 h0, h1, h2", 0x3c00},
      {"mov.b16 h1, 0x3c01; mov.b16 h2, 0x1000; add.rn.f16 h0, h1, h2", 0x3c02},
      {"mov.b16 h1, 0x7bff; add.f16 h0, h1, h1", 0x7c00},
      {"mov.b16 h1, 0x7c00; sub.rn.f16 h0, h1, h1", 0x7fff},
      {"mov.b16 h1, 0x0001; add.rn.f16 h0, h1, h1", 2},
      {"mov.b16 h1, 0x0001; add.rn.ftz.f16 h0, h1, h1", 0},
      {"mov.b32 r1, 0xc0004200; mul.rn.f16x2 r0, r1, r1", 0x44004880},
      {"mov.b32 r1, 0xb8004000; fma.rn.relu.f16x2 r0, r1, r1, r1", 0x00004600},
      {"mov.b32 r1, 0xc0004200; neg.f16x2 r0, r1", 0x4000c200},
      {"mov.b16 h1, 0xc000; abs.f16 h2, h1; max.f16 h0, h1, h2", 0x4000},
      {"mov.b32 r1, 0x3c004000; mov.b32 r2, 0x40003c00; setp.lt.f16x2 p0|p1, r1, r2", 2},
      {"mov.b32 r1, 0x3c004000; mov.b32 r2, 0x40003c00; set.gt.f16x2.f16x2 r0, r1, r2", 0x3c00},
      {"mov.b16 h1, 0x7e00; set.nan.u32.f16 r0, h1, h1", 0xffffffff},
  });
}

TEST_CASE("every half converts to a float and back") {
  for (uint32_t bits = 0; bits <= 0xffff; ++bits) {
    bool isNan = (bits & 0x7fff) > 0x7c00;
    uint16_t back = toHalf(toFloat({uint16_t(bits)})).bits;
    if (back != (isNan ? 0x7fff : bits))
      FAIL(concat(Hex{bits}, " comes back as ", Hex{back}));
  }
  CHECK(toFloat({0x0001}) == 0x1p-24F);
  CHECK(toFloat({0xfbff}) == -65504);
}

TEST_CASE("each floating-point comparison holds of the right relations") {
  // Less, equal, greater and unordered, from the top bit down.
  const std::map<std::string, uint64_t> truthTables = {
      {"eq", 0b0100},  {"ne", 0b1010},  {"lt", 0b1000},  {"le", 0b1100},  {"gt", 0b0010},
      {"ge", 0b0110},  {"equ", 0b0101}, {"neu", 0b1011}, {"ltu", 0b1001}, {"leu", 0b1101},
      {"gtu", 0b0011}, {"geu", 0b0111}, {"num", 0b1110}, {"nan", 0b0001}};
  for (const auto &[comparison, table] : truthTables) {
    std::string code = "mov.b32 r0, 0";
    for (const char *left : {"-1.0", "-0.0", "1.0", "0f7fc00000"})
      code += concat("; setp.", comparison, ".f32 p2, ", left, ", 0.0; shl.b32 r0, r0, 1; ",
                     "@p2 or.b32 r0, r0, 1");
    checkExamples({{code, table}});
  }
  checkExamples({{"setp.gt.f32 p0, 0f00000001, 0.0; setp.gt.ftz.f32 p1, 0f00000001, 0.0", 1}});
}

TEST_CASE("conversions to integers round and clamp") {
  checkExamples({
      {"cvt.rni.s32.f32 r0, 2.5", 2},
      {"cvt.rni.s32.f32 r0, 3.5", 4},
      {"cvt.rzi.s32.f32 r0, -2.5", uint32_t(-2)},
      {"cvt.rmi.s32.f32 r0, -2.5", uint32_t(-3)},
      {"cvt.rpi.s32.f32 r0, 0f00000001", 1},
      {"cvt.rpi.ftz.s32.f32 r0, 0f00000001", 0},
      {"cvt.rzi.s32.f32 r0, 0f4f000000", 0x7fffffff},
      {"cvt.rzi.s32.f32 r0, 0fff800000", 0x80000000},
      {"cvt.rzi.u32.f32 r0, -1.0", 0},
      {"cvt.rzi.u8.f32 h0, 300.0", 255},
      {"cvt.rzi.u64.f64 d0, 1e30", UINT64_MAX},
      {"cvt.rzi.s32.f32 r0, 0f7fc00000", 0},
      {"cvt.rzi.s64.f32 d0, 0f7fc00000", 0x8000000000000000},
      {"cvt.rzi.u32.f64 r0, 0d7ff8000000000000", 0x80000000},
      {"mov.b16 h1, 0xc500; cvt.rzi.s16.f16 h0, h1", 0xfffb},
  });
}

TEST_CASE("conversions to floats round") {
  checkExamples({
      {"cvt.rn.f32.s32 r0, 16777217", 0x4b800000},
      {"cvt.rn.f32.s32 r0, 16777219", 0x4b800002},
      {"cvt.rp.f32.s32 r0, 16777217", 0x4b800001},
      {"cvt.rz.f32.s32 r0, -16777219", 0xcb800001},
      {"cvt.rm.f32.u32 r0, 0", 0},
      {"cvt.rn.f32.s64 r0, 0x4000004000000001", 0x5e800001},
      {"cvt.rz.f64.u64 d0, -1", 0x43efffffffffffff},
      {"mov.b16 h1, 0x1ff; cvt.rn.f16.u8 h0, h1", 0x5bf8},
      {"cvt.rn.f32.f64 r0, 0.1", 0x3dcccccd},
      {"cvt.rz.f32.f64 r0, 0.1", 0x3dcccccc},
      {"cvt.rm.f32.f64 r0, 1e300", 0x7f7fffff},
      {"cvt.f64.f32 d0, 0f00000001", 0x36a0000000000000},
      {"cvt.ftz.f64.f32 d0, 0f00000001", 0},
      {"cvt.rni.f32.f32 r0, -0.5", 0x80000000},
      {"cvt.rmi.f64.f64 d0, 2.5", 0x4000000000000000},
      {"cvt.sat.f32.f32 r0, 7.0", 0x3f800000},
      {"cvt.rn.f16.f32 h0, 65519.0", 0x7bff},
      {"cvt.rn.f16.f32 h0, 65520.0", 0x7c00},
      {"cvt.rz.f16.f32 h0, 1e9", 0x7bff},
      {"cvt.rm.f16.f32 h0, -1e-20", 0x8001},
      {"cvt.rn.f16.f64 h0, 0d3ff0020000000001", 0x3c01},
      {"cvt.rn.satfinite.f16.f32 h0, -1e9", 0xfbff},
      {"cvt.rn.f16x2.f32 r0, 1.0, -2.0", 0x3c00c000},
      {"cvt.rn.relu.f16x2.f32 r0, 1.0, -2.0", 0x3c000000},
      {"mov.b16 h1, 0x8001; cvt.f32.f16 r0, h1", 0xb3800000},
  });
}

TEST_CASE("the caller's floating-point modes neither reach a kernel nor change") {
  std::fenv_t saved;
  std::fegetenv(&saved);
  std::fesetround(FE_UPWARD);
#ifdef __x86_64__
  constexpr unsigned kFlushModes = 0x8040;
  _mm_setcsr(_mm_getcsr() | kFlushModes);
#endif
  checkExamples({{"add.rn.f32 r0, 1.0, 0f30000000", 0x3f800000},
                 {"add.rn.f32 r0, 0f00000001, 0f00000001", 2},
                 {"mov.f32 r0, 0.7", 0x3f333333}});
  CHECK(std::fegetround() == FE_UPWARD);
#ifdef __x86_64__
  CHECK((_mm_getcsr() & kFlushModes) == kFlushModes);
#endif
  std::fesetenv(&saved);
}

} // namespace gpusim::test
