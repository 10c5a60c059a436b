#include "compiler/emit/Ptx.h"

#include "compiler/codegen/gpu/Storage.h"
#include "compiler/codegen/gpu/Target.h"
#include "compiler/emit/LlvmModule.h"

using namespace mlir;

namespace snncc {

void describePlan(GpuProgram &program) {
  program.ptxSm = program.targets.front()->llvmSm;
  for (const GpuTarget *target : program.targets)
    program.ptxSm = std::min(program.ptxSm, target->llvmSm);
  const GpuTarget &lowest = *findGpuTarget(program.ptxSm.name());
  program.ptxVersion = lowest.firstPtx;

  program.module->walk([&](Operation *op) {
    if (auto scan = dyn_cast<snn::ScanOp>(op))
      program.isFused = scan.getFusion().has_value();
    if (auto product = dyn_cast<snn::IntLinearOp>(op); product && product.getMma()) {
      program.ptxVersion =
          std::max(program.ptxVersion, gpu::findMma(lowest, product.getMmaAttr())->firstPtx);
      program.isReproducible &= !gpu::multipliesHalves(product);
    }
  });
}

LogicalResult generatePtx(GpuProgram &program) {
  Operation *kernelModule = program.module->lookupSymbol(kKernelModuleName);
  for (Operation &op : kernelModule->getRegion(0).front())
    if (const std::optional<Launch> launch = Launch::of(&op))
      program.kernels.push_back({SymbolTable::getSymbolName(&op).str(), *launch});

  const auto machine = createTargetMachine("nvptx64-nvidia-cuda", program.ptxSm.name(),
                                           "+ptx" + std::to_string(program.ptxVersion.number));
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> kernels = translateToLlvm(kernelModule, context, *machine);
  if (!kernels)
    return failure();
  optimize(*kernels, *machine);
  program.ptx = generateCode(*kernels, *machine, llvm::CodeGenFileType::AssemblyFile);
  return success();
}

} // namespace snncc
