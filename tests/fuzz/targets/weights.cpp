#include "runtime/model/Weights.h"
#include "runtime/abi/WeightFormat.h"
#include "tests/fuzz/Harness.h"
#include "tests/unit/runtime/ToyProgram.h"

#include <algorithm>
#include <array>

namespace snncc::fuzz {
namespace {

void repairChecksum(std::span<uint8_t> file) {
  flatbuffers::Verifier verifier(file.data(), file.size());
  if (!abi::VerifyWeightFileBuffer(verifier))
    return;
  const size_t offset =
      reinterpret_cast<const uint8_t *>(abi::GetWeightFile(file.data())->checksum()) - file.data();
  store(file, offset, abi::weightFileChecksum(file, offset));
}

} // namespace

void parse(std::span<uint8_t> file) {
  repairChecksum(file);
  attempt([&] {
    const runtime::Weights weights =
        runtime::verifyWeights("x.snnw", view(file), runtime::linkedProgram().descriptor());
    const runtime::PrepareArgument arrays(weights.arrays);
    const auto *first = static_cast<const float *>(arrays.data()[0]);
    require(reinterpret_cast<uintptr_t>(first) % alignof(float) == 0, "an array is aligned");
    // The sanitizer sees a read past the file, or past an array that was written out.
    std::array<float, test::kToyInputs * test::kToyOutputs> values{};
    std::copy_n(static_cast<const volatile float *>(first), values.size(), values.begin());
  });
}

} // namespace snncc::fuzz
