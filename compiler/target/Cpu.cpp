#include "compiler/target/Cpu.h"

#include <array>

namespace snncc {

const CpuArchitecture &x86Architecture() {
  using enum abi::CpuFeatures;
  static const std::array kIsas = {
      CpuIsa{"baseline", "+sse2", NONE, 16, 4, 512 << 10},
      CpuIsa{"avx2", "+avx2,+fma,+bmi,+bmi2,+popcnt", Avx2 | Fma | Bmi1 | Bmi2 | Popcnt, 16, 8,
             512 << 10},
      // It leaves out the first processors with AVX-512, which lack VNNI and slow down to run it.
      CpuIsa{"avx512",
             "+avx2,+fma,+bmi,+bmi2,+popcnt,+avx512f,+avx512bw,+avx512dq,+avx512vl,+avx512vnni,+"
             "evex512",
             Avx2 | Fma | Bmi1 | Bmi2 | Popcnt | Avx512f | Avx512bw | Avx512dq | Avx512vl |
                 Avx512vnni,
             32, 16, 1024 << 10},
  };
  static const CpuArchitecture kArchitecture{.name = "x86_64",
                                             .triple = "x86_64-unknown-linux-gnu",
                                             .llvmCpu = "x86-64",
                                             .dynamicLoader = "/lib64/ld-linux-x86-64.so.2",
                                             .isas = kIsas};
  return kArchitecture;
}

const CpuArchitecture &aarch64Architecture() {
  // This is ARMv8.0, which is all that the Cortex-A57 of the Nano and the TX2 has.
  static const std::array kIsas = {
      CpuIsa{"neon", "+neon", abi::CpuFeatures::NONE, 32, 4, 512 << 10}};
  static const std::array<llvm::StringRef, 1> kLinkerOptions = {"--fix-cortex-a53-843419"};
  static const CpuArchitecture kArchitecture{.name = "aarch64",
                                             .triple = "aarch64-unknown-linux-gnu",
                                             .llvmCpu = "generic",
                                             .dynamicLoader = "/lib/ld-linux-aarch64.so.1",
                                             .linkerOptions = kLinkerOptions,
                                             .isas = kIsas};
  return kArchitecture;
}

const CpuIsa *findCpuIsa(llvm::StringRef name) {
  for (const CpuArchitecture *architecture : {&x86Architecture(), &aarch64Architecture()})
    for (const CpuIsa &isa : architecture->isas)
      if (isa.name == name)
        return &isa;
  return nullptr;
}

} // namespace snncc
