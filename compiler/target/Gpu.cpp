#include "compiler/target/Gpu.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>

namespace snncc {
namespace {

constexpr int64_t kKi = 1024;
constexpr bool kTegra = true, kDiscrete = false;
constexpr bool kDp4a = true, kNoDp4a = false;

// clang-format off
constexpr std::array kTargets = std::to_array<GpuTarget>({
  // sm   devices                        PTX   LLVM   kind       dp4a     shared     registers
  {{53},  "Jetson Nano",                 {42}, {53},  kTegra,    kNoDp4a, 48 * kKi,  32 * kKi},
  {{61},  "Pascal: GTX 10",              {50}, {61},  kDiscrete, kDp4a,   48 * kKi,  64 * kKi},
  {{62},  "Jetson TX2",                  {50}, {62},  kTegra,    kNoDp4a, 48 * kKi,  32 * kKi},
  {{70},  "Volta: V100",                 {60}, {70},  kDiscrete, kDp4a,   96 * kKi,  64 * kKi},
  {{72},  "Jetson Xavier",               {61}, {72},  kTegra,    kDp4a,   96 * kKi,  64 * kKi},
  {{75},  "Turing: RTX 20, T4",          {63}, {75},  kDiscrete, kDp4a,   64 * kKi,  64 * kKi},
  {{80},  "Ampere: A100",                {70}, {80},  kDiscrete, kDp4a,   163 * kKi, 64 * kKi},
  {{86},  "Ampere: RTX 30, A10",         {71}, {86},  kDiscrete, kDp4a,   99 * kKi,  64 * kKi},
  {{87},  "Jetson Orin",                 {74}, {87},  kTegra,    kDp4a,   163 * kKi, 64 * kKi},
  {{89},  "Ada: RTX 40, L4",             {78}, {89},  kDiscrete, kDp4a,   99 * kKi,  64 * kKi},
  {{90},  "Hopper: H100",                {78}, {90},  kDiscrete, kDp4a,   227 * kKi, 64 * kKi},
  {{100}, "Blackwell: B200",             {86}, {100}, kDiscrete, kDp4a,   227 * kKi, 64 * kKi},
  {{110}, "Jetson Thor",                 {90}, {90},  kTegra,    kDp4a,   227 * kKi, 64 * kKi},
  {{120}, "Blackwell: RTX 50",           {87}, {120}, kDiscrete, kDp4a,   99 * kKi,  64 * kKi},
  {{121}, "Blackwell: GB10",             {88}, {121}, kDiscrete, kDp4a,   99 * kKi,  64 * kKi},
});

// The forms with eight columns that multiply bytes or f16. Both operands are of one family: no GPU
// multiplies u8 by f16. Volta's m8n8k4 has another fragment layout, and later GPUs emulate it.
constexpr std::array kMmas = std::to_array<Mma>({
  {8,  8, 16, "s8",  "u8",  {75}, {65}},
  {16, 8, 16, "s8",  "u8",  {80}, {70}},
  {16, 8, 32, "s8",  "u8",  {80}, {70}},
  {16, 8, 8,  "f16", "f16", {75}, {65}},
  {16, 8, 16, "f16", "f16", {80}, {70}},
});
// clang-format on

} // namespace

std::string PtxVersion::name() const { return llvm::formatv("{0}.{1}", number / 10, number % 10); }

std::string Mma::shape() const { return llvm::formatv("m{0}n{1}k{2}", m, n, k); }

std::string Mma::name() const { return llvm::formatv("{0} ({1} x {2})", shape(), weights, inputs); }

llvm::SmallVector<const Mma *> GpuTarget::legalMmas() const {
  llvm::SmallVector<const Mma *> legal;
  for (const Mma &mma : kMmas)
    if (mma.firstSm <= sm)
      legal.push_back(&mma);
  return legal;
}

llvm::ArrayRef<GpuTarget> gpuTargets() { return kTargets; }

const GpuTarget *findGpuTarget(llvm::StringRef name) {
  const auto *found =
      llvm::find_if(kTargets, [&](const GpuTarget &target) { return target.sm.name() == name; });
  return found == kTargets.end() ? nullptr : found;
}

} // namespace snncc
