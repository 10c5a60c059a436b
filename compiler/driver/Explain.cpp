#include "compiler/driver/Explain.h"

#include "compiler/driver/Equations.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace snncc {
namespace {

std::string section(const llvm::Twine &title, llvm::ArrayRef<std::string> lines) {
  std::string text = (title + "\n").str();
  for (const std::string &line : lines)
    text += "  " + line + "\n";
  return text + "\n";
}

std::string describeCode(const CompiledModel &compiled, const GpuTarget *target) {
  const GpuProgram &program = *llvm::find_if(compiled.gpuPrograms, [&](const GpuProgram &other) {
    return llvm::is_contained(other.targets, target);
  });
  const auto names = llvm::map_range(program.kernels, [](const GpuKernel &kernel) {
    return kernel.name + (kernel.launch.loop ? " (each step)" : "");
  });
  return llvm::formatv("PTX {0} for {1}, with the kernel{2} {3}", program.ptxVersion.name(),
                       program.ptxSm.name(), program.kernels.size() > 1 ? "s" : "",
                       llvm::join(names, ", "));
}

} // namespace

std::string explain(mlir::ModuleOp source, const CompiledModel &compiled,
                    const Decisions &decisions) {
  std::string text = section("One time step", describeEquations(source));
  if (!decisions.formats.empty())
    text += section("Number formats", decisions.formats);
  for (const auto &[isa, remarks] : decisions.cpus)
    text += section("CPU, " + isa->name, remarks);
  for (auto [target, remarks] : decisions.gpus) {
    remarks.push_back(describeCode(compiled, target));
    text += section(target->sm.name() + " (" + target->devices + ")", remarks);
  }
  text.pop_back();
  return text;
}

} // namespace snncc
