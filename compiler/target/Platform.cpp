#include "compiler/target/Platform.h"

#include "llvm/ADT/STLExtras.h"

#include <array>

namespace snncc {
namespace {

constexpr JetPack kJetPack4{"4.6", 10020, {65}};
constexpr JetPack kJetPack5{"5", 11040, {74}};
constexpr JetPack kJetPack7{"7", 13000, {90}};

llvm::SmallVector<const GpuTarget *> allGpus() {
  return llvm::to_vector(llvm::make_pointer_range(gpuTargets()));
}

llvm::SmallVector<const GpuTarget *> discreteGpus() {
  llvm::SmallVector<const GpuTarget *> gpus = allGpus();
  llvm::erase_if(gpus, [](const GpuTarget *gpu) { return gpu->isTegra; });
  return gpus;
}

Platform jetson(llvm::StringRef name, llvm::StringRef gpu, JetPack oldest) {
  return {name, &aarch64Architecture(), {findGpuTarget(gpu)}, oldest};
}

} // namespace

llvm::ArrayRef<Platform> platforms() {
  static const std::array kPlatforms = {
      // The compiler itself is built for x86-64 alone.
      Platform{"host", &x86Architecture(), discreteGpus(), std::nullopt},
      Platform{"x86_64", &x86Architecture(), discreteGpus(), std::nullopt},
      // Any Jetson, or an Arm server.
      Platform{"aarch64", &aarch64Architecture(), allGpus(), std::nullopt},
      jetson("jetson-nano", "sm_53", kJetPack4),
      jetson("jetson-tx2", "sm_62", kJetPack4),
      jetson("jetson-xavier", "sm_72", kJetPack4),
      jetson("jetson-orin", "sm_87", kJetPack5),
      jetson("jetson-thor", "sm_110", kJetPack7),
  };
  return kPlatforms;
}

} // namespace snncc
