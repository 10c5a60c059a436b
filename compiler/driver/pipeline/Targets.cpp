#include "compiler/driver/pipeline/Targets.h"

#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace snncc {
namespace {

std::string describeInstructions(const GpuTarget &target) {
  llvm::SmallVector<std::string> instructions;
  for (const Mma *mma : target.legalMmas())
    instructions.push_back(mma->name());
  if (instructions.empty())
    instructions.emplace_back("no mma");
  if (target.hasDp4a)
    instructions.emplace_back("dp4a");
  return llvm::join(instructions, ", ");
}

std::string describePlatforms() {
  constexpr const char *kRow = "{0,-14} {1,-8} {2,-24} {3}\n";
  std::string text = llvm::formatv(kRow, "--target", "CPU", "GPUs", "oldest software");
  for (const Platform &platform : platforms())
    text +=
        llvm::formatv(kRow, platform.name, platform.cpu->name,
                      platform.oldestJetPack ? platform.gpus.front()->sm.name()
                      : platform.gpus.size() == gpuTargets().size() ? "all"
                                                                    : "those marked as default",
                      platform.oldestJetPack ? describe(*platform.oldestJetPack) : "glibc 2.17");
  return text;
}

std::string describeCpus() {
  std::string text;
  for (const CpuArchitecture *cpu : {&x86Architecture(), &aarch64Architecture()})
    text += llvm::formatv("CPU {0}: {1}\n", cpu->name,
                          llvm::join(llvm::map_range(cpu->isas, std::mem_fn(&CpuIsa::name)), ", "));
  return text;
}

} // namespace

const Platform &parsePlatform(llvm::StringRef name) {
  for (const Platform &platform : platforms())
    if (platform.name == name)
      return platform;
  const auto known = llvm::map_range(platforms(), std::mem_fn(&Platform::name));
  throw Error("snncc", "--target: unknown target " + quote(name),
              "give one of " + llvm::join(known, ", ") + "; GPUs are chosen with --gpu");
}

llvm::SmallVector<const GpuTarget *> parseGpuList(llvm::StringRef list) {
  if (list == "none")
    return {};
  llvm::SmallVector<llvm::StringRef> names;
  list.split(names, ',');
  for (llvm::StringRef &name : names) {
    name = name.trim();
    if (findGpuTarget(name))
      continue;
    const auto known =
        llvm::map_range(gpuTargets(), [](const GpuTarget &target) { return target.sm.name(); });
    throw Error("snncc", "--gpu: unknown GPU '" + name.str() + "'",
                "give none, or some of " + llvm::join(known, ", ") +
                    "; a GPU that is not listed runs the code of an older one");
  }

  llvm::SmallVector<const GpuTarget *> targets;
  for (const GpuTarget &target : gpuTargets())
    if (llvm::is_contained(names, target.sm.name()))
      targets.push_back(&target);
  return targets;
}

std::string describe(const JetPack &jetPack) {
  return llvm::formatv("JetPack {0} (CUDA {1}, PTX {2})", jetPack.release,
                       cudaRelease(jetPack.cudaVersion), jetPack.newestPtx.name());
}

std::string describeTargets() {
  constexpr const char *kRow = "{0,-7} {1,-20} {2,-8} {3,-4} {4,-8} {5,-10} {6}\n";
  std::string text = describePlatforms() + "\n" + describeCpus() + "\n";
  text += llvm::formatv(kRow, "GPU", "devices", "default", "PTX", "shared", "registers",
                        "legal instructions (weights x inputs)");
  for (const GpuTarget &target : gpuTargets())
    text += llvm::formatv(kRow, target.sm.name(), target.devices, target.isTegra ? "no" : "yes",
                          target.firstPtx.name(),
                          std::to_string(target.sharedBytesPerBlock >> 10) + " KiB",
                          std::to_string(target.registersPerBlock), describeInstructions(target));
  return text +
         "\nPTX is the lowest version that names the GPU. Limits are for one thread block.\n";
}

} // namespace snncc
