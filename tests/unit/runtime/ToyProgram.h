// A stand-in for generated code, which the tests link as `snncc_program`.
//
// Three spikes feed two leaky integrators, v = v / 2 + x W. Three spikes at once overflow the layer
// "hidden". There are two variants, "baseline" and "avx2".
#pragma once

#include "runtime/abi/WeightFormat.h"
#include "runtime/device/Program.h"
#include "runtime/model/Weights.h"

#include <string>
#include <vector>

namespace snncc::test {

inline constexpr size_t kToyInputs = 3;
inline constexpr size_t kToyOutputs = 2;
inline constexpr uint64_t kToySignature = 0x70e;

struct ToyWeights {
  /// [inputs][outputs].
  std::vector<float> values{1, -1, 2, 0.1F, 4, 0.7F};
  abi::ElementType type = abi::ElementType::Float32;
  uint64_t repeats = 1;
  /// With positions, the array has this shape, and `values` are its elements there.
  std::optional<std::vector<uint32_t>> positions;
  uint64_t elements = kToyInputs * kToyOutputs;
  /// The file has the values under each of these keys. The toy reads "0.1".
  std::vector<std::string> keys{"0.1"};
  uint32_t formatVersion = abi::kWeightFormatVersion;
  uint64_t signature = kToySignature;
  std::string modelName = "toy";

  /// The contents of a weight file.
  std::string serialize() const;
};

/// A GPU program that computes the same, but only for the sum.
struct ToyGpuCode {
  struct Cubin {
    uint32_t sm;
    uint32_t cudaVersion = 12090;
    std::string data = "\177ELF, and no more";
  };

  /// With its one kernel under this name.
  static std::string ptxWith(const std::string &kernel);

  std::vector<uint32_t> sms{61};
  uint32_t ptxSm = sms.front();
  std::vector<Cubin> cubins;
  uint32_t sharedBytes = 0;
  uint64_t scratchBytesPerRow = 0;
};

/// The toy with GPU code too, for tests that use the runtime from the inside.
class Toy {
public:
  explicit Toy(const std::vector<ToyGpuCode> &gpuCode = {});

private:
  flatbuffers::DetachedBuffer descriptor;
  std::vector<abi::Prepare> gpuPrepares;
  std::vector<float> matrix = ToyWeights().values;

public:
  const runtime::Program program;
  const runtime::Weights weights{
      .arrays = {{.elements = matrix.size(),
                  .words = {reinterpret_cast<const uint32_t *>(matrix.data()), matrix.size()}}}};
};

} // namespace snncc::test
