#include "tests/gpusim/test/Gpu.h"
#include "tests/gpusim/test/Workout.h"

#include <algorithm>
#include <fstream>
#include <random>

namespace gpusim::test {

TEST_CASE("PTX from LLVM computes what the same source does on the host") {
  constexpr uint32_t kBlocks = 20, kBlockSize = 100, kThreads = kBlocks * kBlockSize;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 random(kThreads);
  Words input = tabulate(kThreads * workout::kInputs, [&](uint32_t) { return random(); });
  Words expected(kThreads * workout::kOutputs);
  for (uint32_t thread = 0; thread < kThreads; ++thread)
    workout::run(&input[thread * workout::kInputs], &expected[thread * workout::kOutputs]);

  for (const char *sm : {"53", "86", "120"}) {
    INFO("sm_" << sm);
    std::ifstream file(concat(GPUSIM_WORKOUT_DIR "/workout-", sm, ".ptx"));
    std::string ptx(std::istreambuf_iterator<char>(file), {});
    Gpu gpu(Variables{{"GPUSIM_SM", sm}});
    Run run = {.block = {kBlockSize, 1, 1},
               .grid = {kBlocks, 1, 1},
               .input = input,
               .outputWords = expected.size()};
    REQUIRE(gpu.tryLaunch(gpu.load(ptx), run).is(Result::Success, ""));
    auto firstDifference = std::ranges::mismatch(expected, gpu.output()).in1;
    CHECK(size_t(firstDifference - expected.begin()) == expected.size());
  }
}

} // namespace gpusim::test
