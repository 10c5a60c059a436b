#include "tests/gpusim/test/Gpu.h"

#include "tests/gpusim/driver/Driver.h"

namespace gpusim::test {

std::string Program::text() const {
  return concat(".version ", version, "\n.target ", target, "\n.address_size 64\n", declarations,
                "\n.visible .entry k(.param .u64 k_in, .param .u64 .ptr .global .align 4 k_out) ",
                tuning, R"( {
  .reg .pred p<10>; .reg .b16 h<10>; .reg .b32 r<32>, tid; .reg .b64 d<10>, in, out, mine;
  ld.param.b64 in, [k_in]; ld.param.b64 out, [k_out];
  mov.u32 tid, %tid.x; mad.wide.u32 mine, tid, 4, out;

)",
                body, "\n  ret;\n}\n");
}

bool Outcome::is(Result expected, std::string_view words) const {
  UNSCOPED_INFO("result " << int(result) << ", log: " << log);
  return result == expected && log.find(words) != std::string::npos;
}

Process::Process(const Variables &variables) : log(open_memstream(&logText, &logSize)) {
  Driver::restart(
      [&](const char *name) {
        auto found = variables.find(name);
        return found == variables.end() ? nullptr : found->second.c_str();
      },
      log);
}

Process::~Process() {
  Driver::restart([](const char *) { return nullptr; }, stderr);
  std::fclose(log);
  std::free(logText);
}

Outcome Process::outcome(Result result) {
  std::fflush(log);
  std::string fresh(logText + logTaken, logText + logSize);
  logTaken = logSize;
  return {result, fresh};
}

Gpu::Gpu(const Variables &variables) : Process(variables) {
  REQUIRE(cuInit(0) == Result::Success);
  REQUIRE(cuDevicePrimaryCtxRetain(&context, 0) == Result::Success);
  REQUIRE(cuCtxSetCurrent(context) == Result::Success);
}

Outcome Gpu::tryLoad(const std::string &ptx) {
  return outcome(cuModuleLoadDataEx(&module, ptx.c_str(), 0, nullptr, nullptr));
}

Kernel *Gpu::load(const std::string &ptx, const char *name) {
  REQUIRE(tryLoad(ptx).is(Result::Success, ""));
  Kernel *kernel = nullptr;
  REQUIRE(cuModuleGetFunction(&kernel, module, name) == Result::Success);
  return kernel;
}

Outcome Gpu::tryLaunch(Kernel *kernel, const Run &run) {
  outputWords = run.outputWords ? run.outputWords : std::max<size_t>(volume(run.block), 1);
  uint64_t in = 0;
  REQUIRE(cuMemAlloc_v2(&in, 4 * run.input.size()) == Result::Success);
  REQUIRE(cuMemcpyHtoD_v2(in, run.input.data(), 4 * run.input.size()) == Result::Success);
  REQUIRE(cuMemAlloc_v2(&out, 4 * outputWords) == Result::Success);
  std::array<void *, 2> arguments = {&in, &out};
  return outcome(cuLaunchKernel(kernel, run.grid[0], run.grid[1], run.grid[2], run.block[0],
                                run.block[1], run.block[2], run.sharedBytes, nullptr,
                                arguments.data(), nullptr));
}

Words Gpu::output() const {
  Words words(outputWords);
  REQUIRE(cuMemcpyDtoH_v2(words.data(), out, 4 * words.size()) == Result::Success);
  return words;
}

Words Gpu::run(const Program &program, const Run &run) {
  REQUIRE(tryLaunch(load(program.text()), run).is(Result::Success, ""));
  return output();
}

Outcome launchOutcome(const Program &program, const Run &run) {
  Gpu gpu;
  return gpu.tryLaunch(gpu.load(program.text()), run);
}

void checkExamples(std::initializer_list<Example> examples) {
  Gpu gpu(Variables{{"GPUSIM_SM", "120"}});
  for (auto [code, expected] : examples) {
    INFO(code);
    std::string body = concat(R"(
      mov.b16 h0, 0; mov.b32 r0, 0; mov.b64 d0, 0; mov.pred p0, 0; mov.pred p1, 0;
    )",
                              code, R"(;
      cvt.u64.u16 d1, h0; or.b64 d0, d0, d1; cvt.u64.u32 d1, r0; or.b64 d0, d0, d1;
      @p0 or.b64 d0, d0, 1; @p1 or.b64 d0, d0, 2;
      mad.wide.u32 d1, tid, 8, out; st.global.b64 [d1], d0;)");
    Words words =
        gpu.run({.body = body, .target = "sm_120", .version = "8.8"}, {.outputWords = 64});
    CHECK(concat(Hex{words[0] | uint64_t{words[1]} << 32}) == concat(Hex{expected}));
    CHECK(words == tabulate(64, [&](uint32_t index) { return words[index % 2]; }));
  }
}

} // namespace gpusim::test
