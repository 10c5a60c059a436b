#include "runtime/device/Program.h"
#include "runtime/device/cpu/CpuDevice.h"
#include "runtime/support/Error.h"
#include "tests/unit/Files.h"
#include "tests/unit/runtime/ToyProgram.h"

#include <array>
#include <thread>

extern "C" snncc_status sumFromC(const char *weightsPath, const uint8_t *spikes, size_t steps,
                                 float *out_sums);

namespace snncc::test {
namespace {

/// For options that must be refused.
snncc_status failToLoad(snncc_model_options options) {
  options.size = sizeof(options);
  snncc_model *model = nullptr;
  const snncc_status status = snncc_model_load(&options, &model);
  CHECK(model == nullptr);
  return status;
}

TEST_CASE("model: a C program runs it") {
  const Folder folder;
  const std::string path = folder.write("toy.snnw", ToyWeights().serialize());
  const std::array<uint8_t, 6> spikes{1, 0, 0, 0, 0, 0};
  std::array<float, 2> sums{};
  REQUIRE(sumFromC(path.c_str(), spikes.data(), 2, sums.data()) == SNNCC_OK);
  CHECK(sums == std::array{1.5F, -1.5F});
}

TEST_CASE("model: the description needs no weights") {
  const snncc_description *toy = nullptr;
  REQUIRE(snncc_describe(&toy) == SNNCC_OK);
  CHECK(std::string(toy->model_name) == "toy");
  CHECK(toy->signature == kToySignature);
  CHECK(toy->input->kind == SNNCC_KIND_SPIKES);
  CHECK(toy->output->kind == SNNCC_KIND_REAL);
  CHECK(std::vector(toy->output->shape, toy->output->shape + toy->output->rank) ==
        std::vector<int64_t>{1, 2});
  CHECK(toy->output->elements == 2);
  CHECK(std::vector<std::string>(toy->isas, toy->isas + toy->isa_count) ==
        std::vector<std::string>{"baseline", "avx2"});
}

TEST_CASE("model: weights are looked for beside the executable") {
  CHECK(failToLoad({}) == SNNCC_ERROR_WEIGHTS);
  CHECK_THAT(snncc_last_error(), StartsWith(std::filesystem::canonical("/proc/self/exe").string() +
                                            ".snnw: error: the weight file is missing"));
  const Folder folder;
  CHECK(failToLoad({.weights_path = folder.write("empty", "").c_str()}) == SNNCC_ERROR_WEIGHTS);
}

TEST_CASE("model: an unusable device is told from an unknown one") {
  CHECK(failToLoad({.device = "cuda"}) == SNNCC_ERROR_DEVICE);
  CHECK(failToLoad({.device = "cuda:1"}) == SNNCC_ERROR_DEVICE);
  CHECK_THAT(snncc_last_error(), StartsWith("cuda:1: error: this program holds no GPU code"));
  for (const char *device : {"gpu", "cuda:", "cuda:x", "cuda:-1", "cuda:99999999999", ""})
    CHECK(failToLoad({.device = device}) == SNNCC_ERROR_ARGUMENT);
  CHECK(failToLoad({.isa = "neon"}) == SNNCC_ERROR_ARGUMENT);
  CHECK_THAT(snncc_last_error(), ContainsSubstring("holds baseline, avx2"));
}

TEST_CASE("model: a variant runs only where the CPU has all its features") {
  const abi::Descriptor &toy = runtime::linkedProgram().descriptor();
  CHECK(runtime::cpu::chooseVariant(toy, nullptr, abi::CpuFeatures::ANY) == 1);
  CHECK(runtime::cpu::chooseVariant(toy, "baseline", abi::CpuFeatures::ANY) == 0);
  CHECK(runtime::cpu::chooseVariant(toy, nullptr, abi::CpuFeatures::Avx2) == 0);
  try {
    runtime::cpu::chooseVariant(toy, "avx2", abi::CpuFeatures::Avx2);
    FAIL("the variant was accepted");
  } catch (const Error &error) {
    CHECK(error.status == SNNCC_ERROR_DEVICE);
    CHECK_THAT(error.what(), ContainsSubstring("needs Fma"));
  }
}

TEST_CASE("model: options from an older or a newer header are understood") {
  const Folder folder;
  const std::string path = folder.write("toy.snnw", ToyWeights().serialize());
  struct {
    snncc_model_options known;
    size_t newer;
  } options{{.weights_path = path.c_str(), .isa = "baseline"}, 0};
  const auto loadWithSize = [&](size_t size) {
    options.known.size = size;
    snncc_model *model = nullptr;
    const snncc_status status = snncc_model_load(&options.known, &model);
    snncc_model_release(model);
    return status;
  };
  CHECK(loadWithSize(0) == SNNCC_ERROR_ARGUMENT);
  CHECK(loadWithSize(sizeof(options)) == SNNCC_OK);
  options.newer = 1;
  CHECK(loadWithSize(sizeof(options)) == SNNCC_ERROR_ARGUMENT);
  options.known.isa = "beyond the size";
  CHECK(loadWithSize(offsetof(snncc_model_options, isa)) == SNNCC_OK);
}

TEST_CASE("model: the handle that a failure leaves can be asked anything") {
  for (const auto getter :
       {snncc_model_weights_path, snncc_model_device, snncc_model_isa, snncc_model_fallback_reason})
    CHECK(getter(nullptr) == nullptr);
  CHECK(snncc_model_synapses(nullptr, 0) == nullptr);
  CHECK(snncc_session_fault(nullptr) == nullptr);
  for (const auto getter : {snncc_session_threads, snncc_session_state_size,
                            snncc_session_pending_events, snncc_session_late_events})
    CHECK(getter(nullptr) == 0);
  for (const auto getter : {snncc_session_steps, snncc_session_readout_steps})
    CHECK(getter(nullptr, 0) == 0);
}

TEST_CASE("model: each thread has its own last error") {
  REQUIRE(snncc_model_load(nullptr, nullptr) == SNNCC_ERROR_ARGUMENT);
  std::thread([] { snncc_describe(nullptr); }).join();
  CHECK_THAT(snncc_last_error(), StartsWith("snncc_model_load: error: "));
}

} // namespace
} // namespace snncc::test
