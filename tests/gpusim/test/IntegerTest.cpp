#include "tests/gpusim/test/Gpu.h"

namespace gpusim::test {

TEST_CASE("integer sums wrap, saturate and carry") {
  checkExamples({
      {"add.s32 r0, 0x7fffffff, 1", 0x80000000},
      {"add.sat.s32 r0, 0x7fffffff, 1", 0x7fffffff},
      {"sub.sat.s32 r0, -2147483647, 5", 0x80000000},
      {"add.u16 h0, 0xffff, 3", 2},
      {"add.s64 d0, 0xffffffff, 1", 0x100000000},
      {"sub.s64 d0, 0, 1", UINT64_MAX},
      {"mov.b32 r1, 0x0001ffff; add.s16x2 r0, r1, r1", 0x0002fffe},
      {"add.cc.u32 r1, 0xffffffff, 1; addc.u32 r0, 4, 5", 10},
      {"add.cc.s64 d1, -1, 1; addc.cc.s64 d1, -1, 0; addc.s64 d0, 0, 0", 1},
      {"sub.cc.u32 r1, 0, 1; subc.u32 r0, 9, 5", 3},
      {"sub.cc.u32 r1, 1, 1; subc.u32 r0, 9, 5", 4},
      {"abs.s32 r0, -7", 7},
      {"abs.s16 h0, 0x8000", 0x8000},
      {"neg.s64 d0, 2", uint64_t(-2)},
  });
}

TEST_CASE("integer products and quotients") {
  checkExamples({
      {"mul.lo.s32 r0, 0x10001, 0x10001", 0x20001},
      {"mul.lo.u16 h0, 0xffff, 0xffff", 1},
      {"mul.hi.s32 r0, -2, 3", 0xffffffff},
      {"mul.hi.u32 r0, -2, 3", 2},
      {"mul.hi.u64 d0, -1, -1", uint64_t(-2)},
      {"mul.hi.s64 d0, -1, -1", 0},
      {"mul.wide.s32 d0, -2, 3", uint64_t(-6)},
      {"mul.wide.u32 d0, -2, 3", 0x2fffffffa},
      {"mul.wide.u16 r0, 0xffff, 0xffff", 0xfffe0001},
      {"mad.lo.s32 r0, -3, 4, 20", 8},
      {"mad.wide.s16 r0, -3, 4, 0x10000", 0xfff4},
      {"mad.hi.u32 r0, 0x80000000, 6, 1", 4},
      {"mad.hi.sat.s32 r0, 0x40000000, 8, 0x7fffffff", 0x7fffffff},
      {"div.s32 r0, -7, 2", uint32_t(-3)},
      {"div.u32 r0, -7, 2", 0x7ffffffc},
      {"div.s32 r0, 0x80000000, -1", 0x80000000},
      {"div.u32 r0, 1, 0", 0xdeadbeef},
      {"rem.s64 d0, -7, 2", UINT64_MAX},
      {"rem.u16 h0, 0xffff, 10", 5},
      {"dp4a.u32.u32 r0, 0xff010203, 0xff040506, 1", 65025 + 4 + 10 + 18 + 1},
      {"dp4a.u32.s32 r0, 0xff000002, 0xff000003, 1000", 1000 - 255 + 6},
      {"dp4a.s32.s32 r0, 0xff000080, 0xff000080, 0", 1 + 16384},
      {"dp2a.lo.s32.u32 r0, 0xffff0100, 0x0909ff02, 0", 512 - 255},
      {"dp2a.hi.u32.s32 r0, 0xffff0100, 0x01ff0909, 0", 65535 - 256},
  });
}

TEST_CASE("integer minima and maxima") {
  checkExamples({
      {"min.s32 r0, -1, 1", 0xffffffff},
      {"min.u32 r0, -1, 1", 1},
      {"max.s64 d0, -1, 1", 1},
      {"max.u16 h0, -1, 1", 0xffff},
      {"max.relu.s32 r0, -5, -3", 0},
      {"mov.b32 r1, 0xffff0005; mov.b32 r2, 0x00010002; min.s16x2 r0, r1, r2", 0xffff0002},
      {"mov.b32 r1, 0xffff0005; mov.b32 r2, 0x00010002; min.u16x2 r0, r1, r2", 0x00010002},
  });
}

TEST_CASE("logic and shifts") {
  checkExamples({
      {"and.b32 r0, 12, 10", 8},
      {"or.b64 d0, 0x100000000, 10", 0x10000000a},
      {"xor.b16 h0, 12, 10", 6},
      {"not.b16 h0, 1", 0xfffe},
      {"not.pred p0, p1", 1},
      {"mov.pred p2, -1; xor.pred p0, p2, p2; and.pred p1, p2, !p0", 2},
      {"lop3.b32 r0, 0xf0, 0xcc, 0xaa, 0x1a", 0x1a},
      {"shl.b32 r0, 3, 31", 0x80000000},
      {"shl.b32 r0, 3, 32", 0},
      {"shl.b64 d0, 3, 32", 0x300000000},
      {"shr.s32 r0, -8, 1", uint32_t(-4)},
      {"shr.s32 r0, -8, 99", 0xffffffff},
      {"shr.u32 r0, -8, 99", 0},
      {"shr.s16 h0, 0x8000, 4", 0xf800},
      {"shr.u16 h0, -1, 4", 0x0fff},
      {"shf.l.wrap.b32 r0, 0x12345678, 0x9abcdef0, 36", 0xabcdef01},
      {"shf.l.clamp.b32 r0, 0x12345678, 0x9abcdef0, 36", 0x12345678},
      {"shf.r.wrap.b32 r0, 0x12345678, 0x9abcdef1, 4", 0x11234567},
  });
}

TEST_CASE("bit counts and fields") {
  checkExamples({
      {"popc.b64 r0, 0xf0000000f", 8},
      {"clz.b32 r0, 0", 32},
      {"clz.b64 r0, 1", 63},
      {"brev.b32 r0, 6", 0x60000000},
      {"brev.b64 d0, 1", 0x8000000000000000},
      {"bfind.u32 r0, 0x90", 7},
      {"bfind.s32 r0, -1", 0xffffffff},
      {"bfind.shiftamt.s64 r0, -3", 62},
      {"bfe.u32 r0, 0xabcd, 4, 8", 0xbc},
      {"bfe.s32 r0, 0xabcd, 4, 8", 0xffffffbc},
      {"bfe.s32 r0, -1, 4, 0", 0},
      {"bfe.s32 r0, 0x80000000, 28, 8", 0xfffffff8},
      {"bfe.u64 d0, 0xab00000000, 0x120, 4", 0xb},
      {"bfi.b32 r0, 0x1ff, 0x12345678, 8, 8", 0x1234ff78},
      {"bfi.b32 r0, 0xff, 1, 28, 8", 0xf0000001},
      {"bfi.b64 d0, 0xff, 1, 64, 8", 1},
      {"szext.wrap.s32 r0, 0x180, 40", 0xffffff80},
      {"szext.clamp.u32 r0, 0x180, 40", 0x180},
      {"szext.wrap.u32 r0, -1, 0", 0},
      {"prmt.b32 r0, 0x33221100, 0x77665544, 0x7250U", 0x77225500},
      {"prmt.b32 r0, 0x00007f80, 0, 0x9880", 0x00ffff80},
      {"prmt.b32.f4e r0, 0x33221100, 0x77665544, 1", 0x44332211},
      {"prmt.b32.b4e r0, 0x33221100, 0x77665544, 0", 0x55667700},
      {"prmt.b32.rc16 r0, 0x33221100, 0, 1", 0x33223322},
  });
}

TEST_CASE("integer comparisons and selection") {
  checkExamples({
      {"setp.lt.s32 p0, -1, 0", 1},
      {"setp.lt.u32 p0, -1, 0", 0},
      {"setp.hs.u16 p0, -1, 7", 1},
      {"setp.le.s64 p0|p1, 0x100000000, 1", 2},
      {"setp.ne.b64 p0|p1, 0x100000000, 0", 1},
      {"setp.ge.and.s32 p0|p1, 1, 1, p0", 0},
      {"setp.gt.or.s32 p0|p1, 1, 1, !p0", 3},
      {"setp.eq.xor.s32 p0|p1, 1, 1, p0", 1},
      {"set.lt.u32.s32 r0, -1, 0", 0xffffffff},
      {"set.lt.f32.s32 r0, -1, 0", 0x3f800000},
      {"set.lt.and.u32.s32 r0, -1, 0, p0", 0},
      {"selp.b64 d0, 1, 0x200000000, p0", 0x200000000},
      {"selp.s16 h0, -1, 2, !p0", 0xffff},
  });
}

TEST_CASE("moves and conversions between integers") {
  checkExamples({
      {"mov.b32 r0, 0b101; add.u32 r0, r0, 017", 20},
      {"mov.u32 r0, WARP_SZ", 32},
      {"mov.b16 h1, -2; mov.b32 r0, {h1, 3}", 0x0003fffe},
      {"mov.b32 r1, 7; mov.b64 d0, {r1, r1}", 0x700000007},
      {"mov.b16 h1, 1; mov.b16 h2, 2; mov.b64 d0, {h1, h2, h2, h1}", 0x0001000200020001},
      {"mov.b64 d1, 0x500000007; { .reg .b32 tmp; mov.b64 {tmp, r0}, d1; }\nmov.b32 r1, 0", 5},
      {"mov.b32 r1, 0x12345678; mov.b32 {h0, _}, r1", 0x5678},
      {"mov.b32 r1, 0x180; cvt.s32.s8 r0, r1", 0xffffff80},
      {"mov.b64 d1, 0x7000080ff; cvt.s64.s16 d0, d1", 0xffffffffffff80ff},
      {"cvt.u64.s32 d0, -1", UINT64_MAX},
      {"cvt.s64.u32 d0, -1", 0xffffffff},
      {"cvt.s8.s32 r0, 0x1f0", 0xfffffff0},
      {"cvt.u16.u64 h0, 0x12345", 0x2345},
      {"cvt.sat.u8.s32 h0, -5", 0},
      {"cvt.sat.u8.s32 h0, 300", 255},
      {"cvt.sat.s32.u64 r0, -1", 0x7fffffff},
  });
}

TEST_CASE("a register that was never written holds poison") {
  checkExamples({{"mov.b32 r0, r9", 0xdeadbeef}, {"mov.b64 d0, d9", 0xdeadbeefdeadbeef}});
}

TEST_CASE("an inner scope hides the registers of an outer one") {
  checkExamples({{"mov.b32 r0, 1; { .reg .b32 r0; mov.b32 r0, 2; } add.u32 r0, r0, 4", 5}});
}

} // namespace gpusim::test
