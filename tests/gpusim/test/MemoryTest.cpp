#include "tests/gpusim/test/Gpu.h"

namespace gpusim::test {
namespace {

constexpr const char *kVariables =
    ".shared .align 16 .b8 tile[256]; .shared .align 4 .b8 next[256];"
    ".const .align 4 .b8 table[8] = {1, 2, 3, 4, 5};"
    ".global .align 8 .u32 counter[2] = {40};"
    ".extern .shared .align 16 .b8 dynamic[];";

Program withVariables(std::string_view body) {
  return {.body = concat(".local .align 8 .b8 depot[16]; ", body), .declarations = kVariables};
}

} // namespace

TEST_CASE("loads extend and vectors keep their order") {
  std::string local = ".local .align 16 .b8 x[16]; st.local.v4.b32 [x], {0x8001fe80, 2, 3, 4}; ";
  checkExamples({
      {local + "ld.local.s8 r0, [x]", 0xffffff80},
      {local + "ld.local.u8 h0, [x+1]", 0xfe},
      {local + "ld.local.s16 d0, [x+2]", 0xffffffffffff8001},
      {local + "mov.b64 d0, -1; ld.local.u32 d0, [x]", 0x8001fe80},
      {local + "ld.local.v2.b64 {_, d0}, [x]", 0x400000003},
      {local + "ld.local.v4.u8 {h1, h2, h0, h3}, [x]", 1},
      {local + "mov.b64 d1, 0x1234; st.local.u8 [x+4], d1; ld.local.b32 r0, [x+4]", 0x34},
      {local + "mov.u64 d1, x+8; ld.local.f32 r0, [d1+-4]", 2},
  });
}

TEST_CASE("each state space is reached directly and through generic addresses") {
  Gpu gpu;
  Words words = gpu.run(withVariables(R"(
    ld.global.nc.L1::no_allocate.L2::128B.u32 r0, [in];
    ld.const.u8 r1, [table+4];     add.u32 r0, r0, r1;
    ld.u8 r1, [table+7];           add.u32 r0, r0, r1;
    ld.volatile.global.u32 r1, [counter]; add.u32 r0, r0, r1;
    cvta.local.u64 d0, depot;      st.u32 [d0+8], tid;
    ld.local.u32 r1, [depot+8];    add.u32 r0, r0, r1;
    mov.u32 r2, dynamic;           mad.lo.u32 r2, tid, 4, r2;
    st.shared.u32 [r2], r0;
    cvt.u64.u32 d1, r2;            cvta.shared.u64 d1, d1;
    isspacep.shared p0, d1;        isspacep.global p1, d1;
    @p1 trap;
    @p0 ld.u32 r3, [d1];
    cvta.to.global.u64 d2, mine;   st.global.cs.u32 [d2], r3;)"),
                        {.block = {64, 1, 1}, .sharedBytes = 256, .input = {1000}});
  CHECK(words == tabulate(64, [](uint32_t tid) { return 1000 + 5 + 40 + tid; }));
}

TEST_CASE("the lanes of one generic access can be in different spaces") {
  Words words = Gpu().run(withVariables(R"(
    st.local.u32 [depot], 7; cvta.local.u64 d0, depot;
    setp.lt.u32 p0, tid, 5; selp.b64 d0, d0, in, p0;
    ld.u32 r0, [d0]; st.global.u32 [mine], r0;)"),
                          {.input = {9}});
  CHECK(words == tabulate(32, [](uint32_t tid) { return tid < 5 ? 7 : 9; }));
}

TEST_CASE("atomics apply each lane's update") {
  struct Case {
    const char *operation, *operands;
    uint32_t initial, expected;
  };
  for (auto [operation, operands, initial, expected] :
       std::initializer_list<Case>{{"add.u32", "tid", 4, 500},
                                   {"min.s32", "tid", ~0U, ~0U},
                                   {"min.u32", "tid", ~0U, 0},
                                   {"max.u32", "tid", 4, 31},
                                   {"and.b32", "6", 12, 4},
                                   {"or.b32", "tid", 64, 95},
                                   {"xor.b32", "tid", 9, 9},
                                   {"inc.u32", "9", 0, 2},
                                   {"dec.u32", "9", 0, 8},
                                   {"exch.b32", "3", 8, 3},
                                   {"cas.b32", "8, 3", 8, 3},
                                   {"cas.b32", "7, 3", 8, 8},
                                   {"add.f32", "0.5", 0, 0x41800000},
                                   {"add.f32", "0f00000001", 0, 0}}) {
    INFO(operation);
    std::string body = concat("atom.global.", operation, " r0, [in], ", operands,
                              "; bar.sync 0; ld.global.u32 r0, [in]; st.global.u32 [out], r0;");
    CHECK(Gpu().run({.body = body}, {.input = {initial}, .outputWords = 1}) == Words{expected});
  }
}

TEST_CASE("atom returns the old value, and module variables last from launch to launch") {
  Gpu gpu;
  Kernel *kernel = gpu.load(withVariables(R"(
    atom.relaxed.gpu.global.add.u32 r0, [counter], 1; st.global.u32 [mine], r0;
    bar.sync 0; red.global.add.u64 [counter], 1;)")
                                .text());
  for (uint32_t first : {40, 104}) {
    REQUIRE(gpu.tryLaunch(kernel).is(Result::Success, ""));
    CHECK(gpu.output() == tabulate(32, [&](uint32_t tid) { return first + tid; }));
  }
}

TEST_CASE("an access out of bounds is an error in every space") {
  for (const char *body : {
           "st.global.u32 [mine+4], 0;",
           "ld.global.u32 r0, [in+-4];",
           "ld.global.v2.u32 {r0, r1}, [in];",
           "mov.u64 d0, 0; ld.u32 r0, [d0];",
           "st.shared.u32 [tile+256], 0; st.shared.u32 [next], 0;",
           "st.shared.u32 [dynamic], 0;",
           "mov.u64 d0, tile; st.u32 [d0], 0;",
           "cvta.shared.u64 d0, tile; st.global.u32 [d0], 0;",
           "st.local.u8 [depot+16], 0;",
           "ld.const.u32 r0, [table+8];",
           "ld.param.u32 r0, [k_in+8];",
           "red.global.add.u32 [in+4], 1;",
       }) {
    INFO(body);
    CHECK(launchOutcome(withVariables(body)).is(Result::IllegalAddress, "is out of bounds"));
  }
}

TEST_CASE("an error names the kernel, line, block, thread and address") {
  Outcome outcome = launchOutcome({.body = "mov.u32 r0, %ctaid.y; mad.wide.u32 d0, r0, 8, mine;\n"
                                           "st.global.u32 [d0], 0;"},
                                  {.block = {64, 1, 1}, .grid = {1, 2, 1}});
  CHECK(outcome.is(Result::IllegalAddress,
                   concat("kernel k, line ", kBodyLine + 1, " (st.global.u32), block (0,1,0), ",
                          "thread (62,0,0): the 4-byte write at global address")));
  CHECK(outcome.is(Result::IllegalAddress, "offset 256 of an allocation, which has 256 bytes"));
}

TEST_CASE("a misaligned access is an error in every space") {
  for (const char *body : {
           "st.global.u32 [out+2], 0;",
           "st.global.v4.u32 [out+8], {0, 0, 0, 0};",
           "st.shared.u16 [tile+1], 0;",
           "ld.shared.u64 d0, [next];", // Beyond the alignment that it declares.
           "st.local.u64 [depot+4], 0;",
           "ld.const.u16 h0, [table+1];",
           "ld.param.u32 r0, [k_in+2];",
       }) {
    INFO(body);
    CHECK(launchOutcome(withVariables(body)).is(Result::MisalignedAddress, "is misaligned"));
  }
}

TEST_CASE("a read of memory never written is an error") {
  for (const char *body : {
           "ld.global.u32 r0, [mine];",
           "st.global.u16 [mine], 0; ld.global.u32 r0, [mine];",
           "ld.shared.u8 r0, [tile+3];",
           "atom.shared.add.u32 r0, [tile], 1;",
           "setp.ne.u32 p0, tid, 9; @p0 st.local.u32 [depot], 0; ld.local.u32 r0, [depot];",
           // What the first block wrote is gone in the second.
           R"(mov.u32 r0, %ctaid.x; or.b32 r0, r0, tid; setp.eq.u32 p0, r0, 0;
              @p0 st.shared.u32 [tile], 0; bar.sync 0; ld.shared.u32 r0, [tile];)",
       }) {
    INFO(body);
    CHECK(launchOutcome(withVariables(body), {.grid = {2, 1, 1}})
              .is(Result::LaunchFailed, "never written"));
  }
}

TEST_CASE("a generic address must be in a space that the instruction can use") {
  CHECK(launchOutcome(withVariables("cvta.const.u64 d0, table; st.u32 [d0], 0;"))
            .is(Result::IllegalAddress, "read-only"));
  CHECK(launchOutcome(withVariables("cvta.local.u64 d0, depot; red.add.u32 [d0], 1;"))
            .is(Result::IllegalAddress, "cannot reach"));
}

TEST_CASE("lanes that a guard turns off access nothing") {
  Words words = Gpu().run({.body = "setp.lt.u32 p0, tid, 3; @p0 st.global.u32 [mine], tid;"},
                          {.outputWords = 3});
  CHECK(words == Words{0, 1, 2});
}

} // namespace gpusim::test
