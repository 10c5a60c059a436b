// Measures the interpreter. Hidden from ctest; run `gpusim-tests [speed]`.
#include "tests/gpusim/test/Gpu.h"

#include <ctime>

namespace gpusim::test {
namespace {

/// Reports processor time, which other load on the machine disturbs least.
template <class Body> void report(std::string_view name, double repetitions, Body body) {
  std::clock_t start = std::clock();
  body();
  double seconds = double(std::clock() - start) / CLOCKS_PER_SEC;
  std::printf("%8.1f ns  %s\n", 1e9 * seconds / repetitions,
              std::string(name.substr(0, name.find('{'))).c_str());
}

} // namespace

TEST_CASE("time for each warp instruction", "[.][speed]") {
  constexpr int kWarps = 8, kIterations = 2000, kCopies = 16;
  for (const char *code : {
           "add.s32 r0, r0, tid",
           "add.s64 d0, d0, mine",
           "fma.rn.f32 r0, r0, r0, r0",
           "setp.lt.f32 p1, r0, r0",
           "selp.b32 r0, r0, tid, p1",
           "cvt.rn.f32.s32 r0, tid",
           "prmt.b32 r0, tid, r0, 0x7531",
           "dp4a.u32.s32 r0, tid, tid, r0",
           "shfl.sync.bfly.b32 r0, tid, 1, 31, -1",
           "vote.sync.ballot.b32 r0, p1, -1",
           "bar.sync 0",
           "ld.global.b32 r0, [mine]",
           "st.global.b32 [mine], r0",
           "ld.shared.b32 r0, [r10]",
           "ld.shared.v4.b32 {r0, r1, r2, r3}, [r10]",
           "st.shared.b32 [r10], r0; bar.sync 0",
           "ld.shared.b32 r0, [r10]; st.shared.b32 [r10], r0",
           "mma.sync.aligned.m8n8k16.row.col.s32.u8.s8.s32 {r0,r1}, {r4}, {r8}, {r0,r1}",
           R"(mma.sync.aligned.m16n8k32.row.col.s32.u8.s8.s32 {r0,r1,r2,r3}, {r4,r5,r6,r7},
              {r8,r9}, {r0,r1,r2,r3})",
           R"(mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {r0,r1,r2,r3}, {r4,r5,r6,r7},
              {r8,r9}, {r0,r1,r2,r3})",
       }) {
    // r10 is the thread's own shared memory.
    std::string body = R"(
      mov.u32 r12, tile; mad.lo.u32 r10, tid, 16, r12;
      st.shared.v4.b32 [r10], {0, 0, 0, 0}; st.global.b32 [mine], 0; bar.sync 0;
      mov.u32 r0, 0; mov.u32 r20, 0; again:)";
    for (int copy = 0; copy < kCopies; ++copy)
      body += concat(code, ";");
    body += concat("bar.sync 0; add.u32 r20, r20, 1; setp.lt.u32 p0, r20, ", kIterations,
                   "; @p0 bra again;");
    Gpu gpu;
    Kernel *kernel =
        gpu.load(Program{.body = body, .declarations = ".shared .align 16 .b8 tile[4096];"}.text());
    report(code, kWarps * kIterations * kCopies, [&] {
      REQUIRE(gpu.tryLaunch(kernel, {.block = {32 * kWarps, 1, 1}}).is(Result::Success, ""));
    });
  }
}

TEST_CASE("time for a small launch", "[.][speed]") {
  constexpr int kLaunches = 20000;
  Gpu gpu;
  Kernel *kernel = gpu.load(Program{.body = "st.global.u32 [mine], tid;"}.text());
  uint64_t address = 0;
  REQUIRE(cuMemAlloc_v2(&address, 512) == Result::Success);
  std::array<void *, 2> arguments = {&address, &address};
  report("a launch of 128 threads", kLaunches, [&] {
    for (int launch = 0; launch < kLaunches; ++launch)
      REQUIRE(cuLaunchKernel(kernel, 1, 1, 1, 128, 1, 1, 0, nullptr, arguments.data(), nullptr) ==
              Result::Success);
  });
}

} // namespace gpusim::test
