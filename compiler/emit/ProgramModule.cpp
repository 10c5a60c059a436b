#include "compiler/emit/ProgramModule.h"

#include "runtime/abi/Program.h"

#include "llvm/IR/Constants.h"
#include "llvm/Linker/Linker.h"

namespace snncc {
namespace {

llvm::GlobalVariable *defineConstant(llvm::Module &module, llvm::StringRef name,
                                     llvm::Constant *value) {
  auto *global = new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                          llvm::GlobalValue::PrivateLinkage, value, name);
  global->setAlignment(llvm::Align(alignof(std::max_align_t)));
  return global;
}

/// Moves a variant's kernels into `program`, and returns its `abi::CpuKernels`.
llvm::Constant *linkVariant(llvm::Module &program, std::unique_ptr<llvm::Module> kernels,
                            const CpuIsa &isa) {
  llvm::Linker::linkModules(program, std::move(kernels));
  llvm::SmallVector<llvm::Constant *> entries;
  for (const llvm::StringRef name : cpu::kKernelNames) {
    llvm::Function *kernel = program.getFunction(name);
    kernel->setName(name + "." + isa.name);
    kernel->setLinkage(llvm::GlobalValue::InternalLinkage);
    kernel->addFnAttr("target-features", isa.llvmFeatures);
    kernel->addFnAttr("tune-cpu", "generic");
    entries.push_back(kernel);
  }
  return llvm::ConstantStruct::getAnon(entries);
}

} // namespace

std::unique_ptr<llvm::Module> buildProgramModule(llvm::ArrayRef<uint8_t> descriptor,
                                                 llvm::ArrayRef<CpuVariant> variants,
                                                 llvm::LLVMContext &context,
                                                 llvm::TargetMachine &machine) {
  auto program = std::make_unique<llvm::Module>("snncc", context);
  llvm::SmallVector<llvm::Constant *> cpuKernels;
  for (const CpuVariant &variant : variants) {
    std::unique_ptr<llvm::Module> kernels = translateToLlvm(*variant.kernels, context, machine);
    if (!kernels)
      return nullptr;
    cpuKernels.push_back(linkVariant(*program, std::move(kernels), *variant.isa));
  }

  llvm::Constant *fields = llvm::ConstantStruct::getAnon(
      {defineConstant(*program, "descriptor", llvm::ConstantDataArray::get(context, descriptor)),
       defineConstant(*program, "cpu_kernels", llvm::ConstantStruct::getAnon(cpuKernels))});
  llvm::GlobalVariable *symbol = defineConstant(*program, abi::kProgramSymbol, fields);
  symbol->setLinkage(llvm::GlobalValue::ExternalLinkage);
  symbol->setVisibility(llvm::GlobalValue::HiddenVisibility);

  optimize(*program, machine);
  return program;
}

} // namespace snncc
