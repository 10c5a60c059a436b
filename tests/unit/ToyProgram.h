// A stand-in for generated code, which the tests link as `snncc_program`.
//
// Three spikes feed two leaky integrators, v = v / 2 + x W. Three spikes at once overflow the layer
// "hidden". There are two variants, "baseline" and "avx2".
#pragma once

#include "runtime/abi/WeightFormat.h"
#include "runtime/abi/weights_generated.h"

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
  size_t arrays = 1;
  uint32_t formatVersion = abi::kWeightFormatVersion;
  uint64_t signature = kToySignature;
  std::string modelName = "toy";

  /// The contents of a weight file.
  std::string serialize() const;
};

} // namespace snncc::test
