// Control flow, and the instructions that need threads to meet.
#include "tests/gpusim/test/Gpu.h"

namespace gpusim::test {
namespace {

/// Returns what each thread leaves in r0.
Words resultsOf(std::string_view body, uint32_t threads = 32) {
  return Gpu().run({.body = concat(body, "\nst.global.u32 [mine], r0;")},
                   {.block = {threads, 1, 1}});
}

Words everywhere(uint32_t value, uint32_t threads = 32) {
  return tabulate(threads, [=](uint32_t) { return value; });
}

} // namespace

TEST_CASE("special registers place a thread in its block and grid") {
  Words words = Gpu().run({.body = R"(
    mov.u32 r0, %ctaid.z; mov.u32 r1, %nctaid.y; mov.u32 r2, %ctaid.y; mad.lo.u32 r0, r0, r1, r2;
    mov.u32 r1, %nctaid.x; mov.u32 r2, %ctaid.x; mad.lo.u32 r0, r0, r1, r2;
    mov.u32 r1, %ntid.z; mov.u32 r2, %tid.z; mad.lo.u32 r0, r0, r1, r2;
    mov.u32 r1, %ntid.y; mov.u32 r2, %tid.y; mad.lo.u32 r0, r0, r1, r2;
    mov.u32 r1, %ntid.x; mad.lo.u32 r0, r0, r1, tid;
    mov.u32 r1, %warpid; mov.u32 r2, %laneid; mad.lo.u32 r1, r1, 32, r2;
    mad.wide.u32 d0, r0, 4, out; st.global.u32 [d0], r1;)"},
                          {.block = {5, 3, 4}, .grid = {2, 3, 2}, .outputWords = 720});
  CHECK(words == tabulate(720, [](uint32_t index) { return index % 60; }));
  CHECK(resultsOf("mov.u32 r0, %lanemask_lt;") ==
        tabulate(32, [](uint32_t lane) { return (1U << lane) - 1; }));
  CHECK(resultsOf("mov.u32 r0, %lanemask_gt;") ==
        tabulate(32, [](uint32_t lane) { return ~1U << lane; }));
}

TEST_CASE("a warp reconverges at a join that is laid out before its branches") {
  CHECK(resultsOf(R"(
    setp.lt.u32 p0, tid, 8; @p0 bra low; bra.uni high;
  join: activemask.b32 r2; xor.b32 r0, r1, r2; bra.uni done;
  high: activemask.b32 r1; bra.uni join;
  low: activemask.b32 r1; bra.uni join;
  done:)") == tabulate(32, [](uint32_t tid) { return tid < 8 ? 0xffffff00 : 0xff; }));
}

TEST_CASE("a warp reconverges after a loop whose exit is laid out first") {
  CHECK(resultsOf(R"(
    mov.u32 r1, 0; bra.uni head;
  after: activemask.b32 r0; add.u32 r0, r0, r1; bra.uni done;
  step: add.u32 r1, r1, 1;
  head: .pragma "nounroll";
    setp.ge.u32 p0, r1, tid; @p0 bra after; bra.uni step;
  done:)") == tabulate(32, [](uint32_t tid) { return tid - 1; }));
}

TEST_CASE("a warp reconverges in each iteration of a loop with two back edges") {
  CHECK(resultsOf(R"(
    mov.u32 r0, -1; mov.u32 r1, 0;
  head: activemask.b32 r2; and.b32 r0, r0, r2;
    add.u32 r1, r1, 1; setp.gt.u32 p0, r1, 5; @p0 bra done;
    setp.lt.u32 p0, tid, r1; @p0 bra head;
    add.u32 r3, r1, r1; bra.uni head;
  done:)") == everywhere(0xffffffff));
}

TEST_CASE("lanes wait at a barrier for an inner loop that shares the outer loop's header") {
  CHECK(resultsOf(R"(
    mov.u32 r0, 0; mov.u32 r1, 0; mov.u32 r2, 0;
  head: add.u32 r0, r0, 1; add.u32 r1, r1, 1; setp.le.u32 p0, r1, tid; @p0 bra head;
    bar.sync 0;
    mov.u32 r1, 0; add.u32 r2, r2, 1; setp.lt.u32 p0, r2, 3; @p0 bra head;)",
                  64) == tabulate(64, [](uint32_t tid) { return 3 * (tid + 1); }));
}

TEST_CASE("a loop can have two entries") {
  CHECK(resultsOf(R"(
    mov.u32 r0, 0; setp.lt.u32 p0, tid, 4; @p0 bra second;
  first: add.u32 r0, r0, 10;
  second: add.u32 r0, r0, 1; setp.lt.u32 p0, r0, 30; @p0 bra first;)") ==
        tabulate(32, [](uint32_t tid) { return tid < 4 ? 34 : 33; }));
}

TEST_CASE("brx.idx sends each lane to its target") {
  std::string table = R"(
  targets: .branchtargets a, b, a;
    brx.idx r1, targets;
  a: mov.u32 r0, 7; bra.uni done;
  b: mov.u32 r0, 8;
  done:)";
  CHECK(resultsOf("rem.u32 r1, tid, 3;" + table) ==
        tabulate(32, [](uint32_t tid) { return tid % 3 == 1 ? 8 : 7; }));
  CHECK(launchOutcome({.body = "mov.u32 r1, tid;" + table})
            .is(Result::LaunchFailed, "thread (3,0,0): index 3 is beyond"));
}

TEST_CASE("a trap and an endless loop are errors") {
  CHECK(launchOutcome({.body = "setp.eq.u32 p0, tid, 5; @p0 trap;"})
            .is(Result::LaunchFailed, "thread (5,0,0): the kernel trapped"));
  Gpu gpu(Variables{{"GPUSIM_WATCHDOG", "1000"}});
  CHECK(gpu.tryLaunch(gpu.load(Program{.body = "again: bra.uni again;"}.text()))
            .is(Result::LaunchTimeout, "still looping"));
}

TEST_CASE("shuffles") {
  CHECK(resultsOf("shfl.sync.bfly.b32 r0, tid, 5, 31, -1;") ==
        tabulate(32, [](uint32_t lane) { return lane ^ 5; }));
  CHECK(resultsOf("shfl.sync.idx.b32 r0, tid, 11, 0x181f, -1;") ==
        tabulate(32, [](uint32_t lane) { return lane / 8 * 8 + 3; }));
  CHECK(resultsOf("mov.u32 r0, tid; shfl.sync.up.b32 r0, r0, 2, 0x1000, -1;") ==
        tabulate(32, [](uint32_t lane) { return lane % 16 < 2 ? lane : lane - 2; }));
  CHECK(resultsOf("shfl.sync.down.b32 r0|p0, tid, 3, 31, -1; @!p0 add.u32 r0, r0, 100;") ==
        tabulate(32, [](uint32_t lane) { return lane + (lane < 29 ? 3 : 100); }));
  CHECK(resultsOf("shfl.sync.down.b32 r0, tid, 1, 31, -1;", 3) == Words{1, 2, 0xdeadbeef});
}

TEST_CASE("votes and reductions cover the lanes of their mask") {
  auto vote = [](std::string_view mode, int trueLanes) {
    return resultsOf(concat("setp.lt.u32 p0, tid, ", trueLanes, "; vote.sync.", mode,
                            ".pred p1, p0, -1; selp.u32 r0, 1, 0, p1;"))[0];
  };
  CHECK(Words{vote("all", 0), vote("all", 9), vote("all", 32)} == Words{0, 0, 1});
  CHECK(Words{vote("any", 0), vote("any", 9), vote("any", 32)} == Words{0, 1, 1});
  CHECK(Words{vote("uni", 0), vote("uni", 9), vote("uni", 32)} == Words{1, 0, 1});
  CHECK(resultsOf("setp.lt.u32 p0, tid, 4; vote.sync.ballot.b32 r0, !p0, -1;", 20) ==
        everywhere(0xffff0, 20));
  CHECK(resultsOf("and.b32 r1, tid, 16; shl.b32 r1, 0xffff, r1; redux.sync.add.u32 r0, tid, r1;") ==
        tabulate(32, [](uint32_t lane) { return lane < 16 ? 120 : 376; }));
  CHECK(resultsOf("sub.u32 r1, tid, 2; redux.sync.min.s32 r0, r1, -1;") == everywhere(-2));
  CHECK(resultsOf("sub.u32 r1, tid, 2; redux.sync.max.u32 r0, r1, -1;") == everywhere(-1));
  CHECK(resultsOf("redux.sync.or.b32 r0, tid, -1;") == everywhere(31));
}

TEST_CASE("the old shuffle and vote need no mask") {
  Program program = {.body = "shfl.bfly.b32 r0, tid, 1, 31; setp.lt.u32 p0, r0, 3;"
                             "vote.ballot.b32 r0, p0; st.global.u32 [mine], r0;",
                     .target = "sm_53",
                     .version = "4.2"};
  CHECK(Gpu().run(program) == everywhere(0b1011));
}

TEST_CASE("bar.red reduces over the block") {
  std::string some = "setp.lt.u32 p0, tid, 40; ";
  CHECK(resultsOf(some + "bar.red.popc.u32 r0, 0, !p0;", 70) == everywhere(30, 70));
  CHECK(resultsOf(some + "bar.red.and.pred p1, 0, p0; bar.red.or.pred p2, 1, 96, p0;"
                         "selp.u32 r0, 1, 0, p1; @p2 add.u32 r0, r0, 2;",
                  96) == everywhere(2, 96));
}

TEST_CASE("an instruction that not all of its threads reach is an error") {
  for (const char *instruction : {
           "bar.sync 0;",
           "barrier.sync 0;",
           "bar.red.popc.u32 r0, 0, p0;",
           "bar.warp.sync -1;",
           "shfl.sync.idx.b32 r0, tid, 0, 31, -1;",
           "vote.sync.ballot.b32 r0, p0, -1;",
           "redux.sync.add.u32 r0, tid, -1;",
           "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r0}, [r1];",
           "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {r0, r1}, {r2}, {r3}, {r0, r1};",
       }) {
    for (const char *avoidance : {"@p0 bra skip; ", "@p0 exit; ", "@!p0 "}) {
      std::string body = concat("setp.eq.u32 p0, tid, 7; ", avoidance, instruction, " skip:");
      INFO(body);
      CHECK(launchOutcome({.body = body})
                .is(Result::LaunchFailed, "thread (7,0,0): not all threads reach"));
    }
  }
}

TEST_CASE("warps must agree about barriers") {
  auto inTwoWarps = [](std::string_view body) {
    return launchOutcome({.body = concat("setp.lt.u32 p0, tid, 32; ", body)},
                         {.block = {64, 1, 1}});
  };
  Result failed = Result::LaunchFailed;
  CHECK(inTwoWarps("@p0 bar.sync 0;").is(failed, "not all threads reach this barrier"));
  CHECK(inTwoWarps("@p0 bar.sync 0; @!p0 bar.sync 1;").is(failed, "not all threads reach"));
  CHECK(inTwoWarps("@p0 bar.sync 0, 64; @!p0 bar.sync 0, 96;").is(failed, "expects 96 threads"));
  CHECK(inTwoWarps("@p0 bar.sync 0; @!p0 bar.red.or.pred p1, 0, p0;").is(failed, "only some"));
  CHECK(inTwoWarps("mov.u32 r0, 48; bar.sync 0, r0;").is(failed, "whole number of warps"));
  CHECK(inTwoWarps("mov.u32 r0, 16; bar.sync r0;").is(failed, "no barrier 16"));
  CHECK(inTwoWarps("bar.sync tid;").is(failed, "disagrees"));
  CHECK(inTwoWarps("bar.warp.sync 0xffff;").is(failed, "member mask"));
  CHECK(inTwoWarps("@p0 bar.sync 0; @!p0 bar.sync 0;").is(failed, "different instructions"));
  CHECK(inTwoWarps("@p0 bar.sync 0; @!p0 barrier.sync 0;").is(failed, "different instructions"));
  CHECK(inTwoWarps("@p0 barrier.sync 0; @!p0 barrier.sync 0;").is(Result::Success, ""));
  CHECK(inTwoWarps("@p0 bar.sync 0, 64; @!p0 bar.sync 0, 64;").is(Result::Success, ""));
}

} // namespace gpusim::test
