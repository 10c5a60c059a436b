#include "compiler/target/Cpu.h"

#include "llvm/ADT/STLExtras.h"

#include <array>

namespace snncc {

const CpuArchitecture &x86Architecture() {
  using enum abi::CpuFeatures;
  static const std::array kIsas = {
      CpuIsa{"baseline", "+sse2", NONE, 16, 4},
      CpuIsa{"avx2", "+avx2,+fma,+bmi,+bmi2,+popcnt", Avx2 | Fma | Bmi1 | Bmi2 | Popcnt, 16, 8},
  };
  static const CpuArchitecture kArchitecture{"x86_64", "x86_64-unknown-linux-gnu", "x86-64",
                                             "/lib64/ld-linux-x86-64.so.2", kIsas};
  return kArchitecture;
}

const CpuIsa *findCpuIsa(llvm::StringRef name) {
  const llvm::ArrayRef<CpuIsa> isas = x86Architecture().isas;
  const auto *found = llvm::find_if(isas, [&](const CpuIsa &isa) { return isa.name == name; });
  return found == isas.end() ? nullptr : found;
}

} // namespace snncc
