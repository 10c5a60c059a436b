#include "compiler/driver/Targets.h"

#include "compiler/target/Cpu.h"
#include "runtime/io/Error.h"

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

} // namespace

llvm::SmallVector<const GpuTarget *> parseGpuList(const std::optional<std::string> &list) {
  if (list == "none")
    return {};
  llvm::SmallVector<llvm::StringRef> names;
  if (list)
    llvm::StringRef(*list).split(names, ',');
  for (llvm::StringRef &name : names) {
    name = name.trim();
    if (findGpuTarget(name))
      continue;
    const auto known =
        llvm::map_range(gpuTargets(), [](const GpuTarget &target) { return target.sm.name(); });
    throw io::Error("snncc", "--gpu: unknown GPU '" + name.str() + "'",
                    "give none, or some of " + llvm::join(known, ", ") +
                        "; a GPU that is not listed runs the code of an older one");
  }

  llvm::SmallVector<const GpuTarget *> targets;
  for (const GpuTarget &target : gpuTargets())
    if (list ? llvm::is_contained(names, target.sm.name()) : !target.isTegra)
      targets.push_back(&target);
  return targets;
}

std::string describeTargets() {
  constexpr const char *kRow = "{0,-7} {1,-20} {2,-8} {3,-4} {4,-8} {5,-10} {6}\n";
  const CpuArchitecture &cpu = x86Architecture();
  std::string text =
      llvm::formatv("CPU {0}: {1}\n\n", cpu.name,
                    llvm::join(llvm::map_range(cpu.isas, std::mem_fn(&CpuIsa::name)), ", "));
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
