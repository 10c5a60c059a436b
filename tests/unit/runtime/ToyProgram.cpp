#include "tests/unit/runtime/ToyProgram.h"

#include <array>
#include <cassert>

namespace snncc::test {
namespace {

constexpr int64_t kBlockSteps = 4;
using Matrix = std::array<std::array<float, kToyOutputs>, kToyInputs>;
using State = std::array<float, kToyOutputs>;

bool isAligned(const void *buffer) {
  return reinterpret_cast<uintptr_t>(buffer) % abi::kBufferAlignment == 0;
}

void prepare(const void *const *arrays, void *prepared) {
  std::memcpy(prepared, arrays[0], sizeof(Matrix));
}

void reset(const void * /*prepared*/, void *state) { *static_cast<State *>(state) = {}; }

int32_t advance(const void *prepared, void *state, void *scratch, const abi::Team * /*team*/,
                const void *input, int64_t /*still*/, int64_t steps, float *output, double *summary,
                abi::Reduction reduction) {
  assert(isAligned(prepared) && isAligned(state) && isAligned(scratch));
  assert(steps >= 1 && steps <= kBlockSteps);
  const Matrix &weights = *static_cast<const Matrix *>(prepared);
  State &voltages = *static_cast<State *>(state);
  for (int64_t step = 0; step < steps; ++step) {
    const uint8_t *spikes = static_cast<const uint8_t *>(input) + step * kToyInputs;
    if ((spikes[0] | spikes[1] | spikes[2]) > 1)
      return abi::kFaultBadInput;
    if (spikes[0] & spikes[1] & spikes[2])
      return abi::kFaultFirstLayer + 1;
    for (size_t i = 0; i < kToyOutputs; ++i) {
      float &v = voltages[i];
      v /= 2;
      for (size_t channel = 0; channel < kToyInputs; ++channel)
        v += spikes[channel] ? weights[channel][i] : 0;
      if (output)
        output[step * kToyOutputs + i] = v;
      summary[i] = reduction == abi::Reduction::Sum   ? summary[i] + v
                   : reduction == abi::Reduction::Max ? std::max<double>(summary[i], v)
                                                      : v;
    }
  }
  return 0;
}

flatbuffers::Offset<abi::GpuProgram> addGpuProgram(flatbuffers::FlatBufferBuilder &builder,
                                                   const ToyGpuCode &code) {
  std::vector<flatbuffers::Offset<abi::Cubin>> cubins;
  for (const ToyGpuCode::Cubin &cubin : code.cubins) {
    std::vector<uint8_t> data(cubin.data.begin(), cubin.data.end());
    data.push_back(0);
    cubins.push_back(abi::CreateCubinDirect(builder, cubin.sm, cubin.cudaVersion, &data));
  }
  const std::vector launches{abi::CreateGpuLaunchDirect(builder, "toy", 32, code.sharedBytes,
                                                        abi::Extent::Samples, 1, kToyOutputs)};
  const std::vector stages{abi::CreateGpuStageDirect(builder, false, &launches)};
  const std::vector<abi::StatePlace> places{{0, 32, abi::Ring::None, 0, 0}};
  return abi::CreateGpuProgramDirect(builder, &code.sms, ToyGpuCode::ptxWith("toy").c_str(),
                                     code.ptxSm, 50, &cubins, "fused", true, sizeof(Matrix),
                                     sizeof(State), &places, code.scratchBytesPerRow, &stages);
}

flatbuffers::DetachedBuffer describe(const std::vector<ToyGpuCode> &gpuCode) {
  flatbuffers::FlatBufferBuilder builder;
  const std::vector<abi::StatePlace> places{{0, 32, abi::Ring::None, 0, 0}};
  const auto port = [&](abi::ValueKind kind, const std::vector<uint64_t> &shape) {
    return abi::CreatePortDirect(builder, kind, &shape);
  };
  const auto variant = [&](const char *name, abi::CpuFeatures features) {
    return abi::CreateCpuVariantDirect(builder, name, features, sizeof(Matrix), sizeof(State), 0,
                                       kBlockSteps, &places);
  };
  const std::vector arrays{abi::CreateArraySlotDirect(builder, "0.1", abi::ElementType::Float32,
                                                      kToyInputs * kToyOutputs)};
  const std::vector layers{builder.CreateString("first"), builder.CreateString("hidden")};
  const std::vector variants{variant("baseline", abi::CpuFeatures::NONE),
                             variant("avx2", abi::CpuFeatures::Avx2 | abi::CpuFeatures::Fma)};
  const std::vector variables{abi::CreateStatePartDirect(
      builder, "state 'v' of layer 'hidden'", kToyOutputs, 1, 0, 0, /*is_voltage=*/true)};
  std::vector<flatbuffers::Offset<abi::GpuProgram>> gpuPrograms;
  gpuPrograms.reserve(gpuCode.size());
  for (const ToyGpuCode &code : gpuCode)
    gpuPrograms.push_back(addGpuProgram(builder, code));
  const std::vector<flatbuffers::Offset<abi::Probe>> probes;
  const std::vector<flatbuffers::Offset<abi::Connection>> connections;
  builder.Finish(abi::CreateDescriptorDirect(
      builder, "toy", "1.2.3", "exact", kToySignature, kToySignature,
      port(abi::ValueKind::Spikes, {kToyInputs}), port(abi::ValueKind::Real, {1, kToyOutputs}),
      &arrays, &layers, &variants, &variables, &gpuPrograms, nullptr, &probes, &connections));
  return builder.Release();
}

const void *linkedDescriptor() {
  static const flatbuffers::DetachedBuffer descriptor = describe({});
  return descriptor.data();
}

constexpr std::array<abi::CpuKernels, 2> kKernels{
    {{prepare, reset, advance}, {prepare, reset, advance}}};

} // namespace

Toy::Toy(const std::vector<ToyGpuCode> &gpuCode)
    : descriptor(describe(gpuCode)), gpuPrepares(gpuCode.size(), prepare),
      program({descriptor.data(), kKernels.data(), gpuPrepares.data()}) {}

std::string ToyWeights::serialize() const {
  flatbuffers::FlatBufferBuilder builder;
  const std::vector<uint64_t> shape{positions ? elements : values.size()};
  const auto *first = reinterpret_cast<const uint8_t *>(values.data());
  const std::vector data(first, first + values.size() * sizeof(float));
  std::vector<flatbuffers::Offset<abi::Array>> list;
  list.reserve(keys.size());
  for (const std::string &key : keys)
    list.push_back(abi::CreateArrayDirect(builder, "w", type, &shape, &data, key.c_str(), repeats,
                                          0, positions ? &*positions : nullptr));
  const abi::Checksum blank;
  abi::FinishWeightFileBuffer(builder,
                              abi::CreateWeightFileDirect(builder, formatVersion, &blank, signature,
                                                          modelName.c_str(), &list));

  const std::span file(builder.GetBufferPointer(), builder.GetSize());
  abi::Checksum *checksum = abi::GetMutableWeightFile(file.data())->mutable_checksum();
  checksum->mutate_crc32(
      abi::weightFileChecksum(file, reinterpret_cast<uint8_t *>(checksum) - file.data()));
  return {file.begin(), file.end()};
}

} // namespace snncc::test

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): without it there is nothing to test.
const snncc::abi::Program snncc_program{snncc::test::linkedDescriptor(),
                                        snncc::test::kKernels.data()};
