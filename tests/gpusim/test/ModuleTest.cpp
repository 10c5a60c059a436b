// What is refused when a module is loaded.
#include "tests/gpusim/test/Gpu.h"

#include <bit>

namespace gpusim::test {
namespace {

struct Refusal {
  const char *code, *reason;
};

void checkRefused(std::initializer_list<Refusal> refusals) {
  Gpu gpu;
  for (auto [code, reason] : refusals) {
    INFO(code);
    CHECK(gpu.tryLoad(Program{.body = code}.text()).is(Result::InvalidPtx, reason));
  }
}

std::string emptyKernel(const char *target, const char *version) {
  return Program{.target = target, .version = version}.text();
}

} // namespace

TEST_CASE("unknown opcodes and modifiers are refused") {
  checkRefused({
      {"frobnicate.u32 r0;", "kernel k, line 10 (frobnicate.u32): unknown instruction"},
      {"add.fast.s32 r0, r1, r2;", "modifier .fast is unknown"},
      {"add.b32 r0, r1, r2;", "expected one of these modifiers"},
      {"mul.s32 r0, r1, r2;", "lo hi wide"},
      {"mul.wide.s64 d0, d1, d2;", "does not take this type"},
      {"add.rn.ftz.f64 d0, d1, d2;", "modifier .ftz"},
      {"setp.lt.b32 p0, r1, r2;", "eq ne"},
      {"cvt.f32.s32 r0, r1;", "rn rz rm rp"},
      {"cvt.rn.f32.f16 r0, h1;", "modifier .rn"},
      {"cvt.sat.s32.s16 r0, h1;", ".sat is not allowed"},
      {"st.const.u32 [d0], r0;", "modifier .const"},
      {"ld.shared.nc.u32 r0, [r1];", "modifier .nc"},
      {"ld.volatile.local.u32 r0, [d0];", "modifier .volatile"},
      {"vote.ballot.b32 r0, p0;", "requires .sync"},
      {"mma.sync.aligned.m8n8k16.col.row.s32.s8.s8.s32 {r0,r1}, {r2}, {r3}, {r0,r1};", ".row.col"},
  });
}

TEST_CASE("arithmetic whose bits the ISA leaves open is refused") {
  const char *reason = "not reproducible";
  checkRefused({{"add.f32 r0, r1, r2;", reason},
                {"sub.ftz.f32 r0, r1, r2;", reason},
                {"mul.f64 d0, d1, d2;", reason},
                {"div.full.f32 r0, r1, r2;", reason},
                {"div.approx.f32 r0, r1, r2;", reason},
                {"rcp.approx.ftz.f64 d0, d1;", reason},
                {"sqrt.approx.f32 r0, r1;", reason},
                {"ex2.approx.f32 r0, r1;", reason}});
}

TEST_CASE("bad operands and declarations are refused") {
  checkRefused({
      {"add.s32 r0, r1;", "too few operands"},
      {"add.s32 r0, r1, r2, r3;", "too many operands"},
      {"add.s32 r0, r1, r32;", "'r32' is not a declared register"},
      {"add.s32 r0, r1, d0;", "'d0' is not of the type"},
      {".reg .f32 x; add.s32 r0, r1, x;", "'x' is not of the type"},
      {"add.rn.f32 r0, r1, 1;", "not of the type"},
      {"add.s32 r0, %tid.x, 1;", "'%tid.x' is not a declared register"},
      {"add.s32 1, r1, r2;", "must be a register"},
      {"add.s32 r0|p0, r1, r2;", "no second destination"},
      {"@r0 ret;", "'r0' is not of the type"},
      {"{ .reg .b32 x; } mov.b32 x, 0;", "'x' is not a declared register"},
      {"ld.global.v4.u32 {r0, r1}, [in];", "has 2 elements, not 4"},
      {"ld.global.u32 r0, [r1];", "cannot hold a global address"},
      {"ld.global.u32 r0, [k_in];", "is in param memory"},
      {"bra nowhere;", "the label 'nowhere' of line 10 is not defined"},
      {"x: x:", "'x' is defined twice"},
      {"mov.b32 r0, 12z;", "expected a number, found '12z'"},
      {"mov.b32 r0, 1 mov.b32 r0, 2;", "expected ';'"},
      {".shared .b8 x[49153]; mov.u32 r0, x;", "bytes of shared memory"},
      {".local .b8 x[524289]; mov.u64 d0, x;", "bytes of local memory"},
  });
  Gpu gpu;
  CHECK(gpu.tryLoad(Program{.declarations = ".extern .func f();"}.text())
            .is(Result::InvalidPtx, "functions and external symbols are not supported"));
  CHECK(gpu.tryLoad(Program{.declarations = ".const .b8 x[65537];"}.text())
            .is(Result::InvalidPtx, "const memory"));
  CHECK(gpu.tryLoad("not a module").is(Result::InvalidImage, "neither a cubin nor PTX"));
}

TEST_CASE("no truncation of a module loads its kernel") {
  Gpu gpu;
  std::string text = Program{.body = "/* x */ .pragma \"nounroll\"; mov.b32 {h0, h1}, r0;"}.text();
  for (size_t length = text.find(".entry"); length <= text.rfind('}'); ++length)
    CHECK(gpu.tryLoad(text.substr(0, length)).result == Result::InvalidPtx);
}

TEST_CASE("debug information is skipped") {
  Program program = {.body = ".loc 1 4 2\nst.global.u32 [mine], 1;",
                     .declarations = ".file 1 \"a;b.cu\"\n.section .debug_abbrev { .b8 0 }",
                     .target = "sm_86, debug"};
  CHECK(Gpu().run(program) == Words(32, 1));
}

TEST_CASE("an instruction needs its target and its version") {
  struct Case {
    const char *code, *target, *version;
    const char *olderTarget, *olderVersion;
  };
  Gpu gpu(Variables{{"GPUSIM_SM", "121"}});
  for (auto [code, target, version, olderTarget, olderVersion] : std::initializer_list<Case>{
           {"lop3.b32 r0, r1, r2, r3, 1;", "sm_53", "4.3", nullptr, "4.2"},
           {"shfl.sync.up.b32 r0, r1, 1, 0, -1;", "sm_53", "6.0", nullptr, "5.0"},
           {"bar.warp.sync -1;", "sm_53", "6.0", nullptr, "5.0"},
           {"activemask.b32 r0;", "sm_53", "6.2", nullptr, "6.1"},
           {"abs.f16 h0, h1;", "sm_53", "6.5", nullptr, "6.4"},
           {"dp4a.u32.s32 r0, r1, r2, r3;", "sm_61", "5.0", "sm_53", nullptr},
           {"red.global.add.f64 [in], d0;", "sm_61", "5.0", "sm_53", nullptr},
           {"szext.wrap.s32 r0, r1, r2;", "sm_70", "7.6", "sm_62", "7.5"},
           {"ld.relaxed.gpu.global.u32 r0, [in];", "sm_70", "6.0", "sm_62", nullptr},
           {"mma.sync.aligned.m8n8k16.row.col.s32.u8.s8.s32 {r0,r1}, {r2}, {r3}, {r0,r1};", "sm_75",
            "6.5", "sm_72", "6.4"},
           {"redux.sync.add.s32 r0, r1, -1;", "sm_80", "7.0", "sm_75", nullptr},
           {"min.NaN.f32 r0, r1, r2;", "sm_80", "7.0", "sm_75", nullptr},
           {"cvt.rn.f16x2.f32 r0, r1, r2;", "sm_80", "7.0", "sm_75", nullptr},
           {"add.s16x2 r0, r1, r2;", "sm_90", "8.0", "sm_89", "7.8"},
           {"mul.rn.f32x2 d0, d1, d2;", "sm_100", "8.6", "sm_90", nullptr},
       }) {
    INFO(code);
    auto load = [&](const char *sm, const char *ptx) {
      return gpu.tryLoad(Program{.body = code, .target = sm, .version = ptx}.text());
    };
    CHECK(load(target, version).is(Result::Success, ""));
    if (olderTarget)
      CHECK(load(olderTarget, version).is(Result::InvalidPtx, "requires .target"));
    if (olderVersion)
      CHECK(load(target, olderVersion).is(Result::InvalidPtx, "requires .version"));
  }
}

TEST_CASE("the target must suit the version and the device") {
  Gpu gpu(Variables{{"GPUSIM_SM", "103"}});
  CHECK(gpu.tryLoad(emptyKernel("sm_87", "7.3")).is(Result::InvalidPtx, "does not know .target"));
  CHECK(gpu.tryLoad(emptyKernel("sm_85", "8.0")).is(Result::InvalidPtx, "unknown .target"));
  CHECK(gpu.tryLoad(emptyKernel("sm_120", "8.8")).is(Result::InvalidPtx, "cannot run on this"));
  CHECK(gpu.tryLoad(emptyKernel("sm_100a", "8.8")).is(Result::InvalidPtx, "cannot run on this"));
  CHECK(gpu.tryLoad(emptyKernel("sm_100f", "8.8")).is(Result::Success, ""));
  CHECK(gpu.tryLoad(emptyKernel("sm_53", "4.2")).is(Result::Success, ""));
}

TEST_CASE("a driver reads PTX up to its own version") {
  for (auto [driver, newest, tooNew] : {std::array{"10020", "6.5", "7.0"},
                                        {"11040", "7.4", "7.5"},
                                        {"11080", "7.8", "8.0"},
                                        {"12020", "8.2", "8.3"},
                                        {"12060", "8.5", "8.6"},
                                        {"12080", "8.7", "8.8"},
                                        {"12090", "8.8", "9.0"},
                                        {"13000", "9.0", "9.1"}}) {
    INFO(driver);
    Gpu gpu(Variables{{"GPUSIM_DRIVER", driver}});
    CHECK(gpu.tryLoad(emptyKernel("sm_75", newest)).is(Result::Success, ""));
    CHECK(gpu.tryLoad(emptyKernel("sm_75", tooNew)).is(Result::UnsupportedPtxVersion, newest));
  }
}

TEST_CASE("JIT options 5 and 6 receive the error log") {
  Gpu gpu;
  std::string ptx = Program{.body = "oops;"}.text();
  for (size_t capacity : {200, 9}) {
    std::string log(200, '#');
    std::array options = {6, 5};
    std::array<void *, 2> values = {std::bit_cast<void *>(capacity), log.data()};
    CHECK(cuModuleLoadDataEx(&gpu.module, ptx.c_str(), 2, options.data(), values.data()) ==
          Result::InvalidPtx);
    std::string expected =
        capacity == 9 ? "kernel k" : "kernel k, line 10 (oops): unknown instruction";
    CHECK(log.starts_with(expected + '\0' + '#'));
    CHECK(std::bit_cast<size_t>(values[0]) == expected.size());
  }
}

} // namespace gpusim::test
