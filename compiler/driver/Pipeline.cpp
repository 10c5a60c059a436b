#include "compiler/driver/Pipeline.h"

#include "compiler/codegen/Passes.h"
#include "compiler/transforms/Passes.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace snncc {
namespace {

struct CpuPipelineOptions : PassPipelineOptions<CpuPipelineOptions> {
  Option<std::string> isa{*this, "isa", llvm::cl::init("baseline")};
};

} // namespace

void registerDialects(DialectRegistry &registry) {
  registry.insert<snn::SNNDialect, scf::SCFDialect, vector::VectorDialect>();
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
}

void registerPassesAndPipelines() {
  registerSnnPasses();
  registerCodegenPasses();
  PassPipelineRegistration<>("snn-prepare", "Run the passes that know no target",
                             addPreparePipeline);
  PassPipelineRegistration<CpuPipelineOptions>(
      "snn-to-cpu", "Schedule a prepared model for a CPU, and generate its kernels",
      [](OpPassManager &passes, const CpuPipelineOptions &options) {
        addCpuPipeline(passes, options.isa);
      });
  PassPipelineRegistration<>("snn-to-llvm", "Lower kernels to the LLVM dialect", addLlvmPipeline);
}

void addPreparePipeline(OpPassManager &passes) {
  OpPassManager &model = passes.nest<snn::ModelOp>();
  model.addPass(createCheckSource());
  model.addPass(createExpandNeurons());
  model.addPass(createFoldParameters());
  model.addPass(createFuseScans());
  model.addPass(createPinArithmetic());
  model.addPass(createInferBounds());
  model.addPass(createChooseFormats());
  model.addPass(createFormLayers());
}

void addCpuPipeline(OpPassManager &passes, StringRef isa) {
  passes.addNestedPass<snn::ModelOp>(createScheduleCpu({isa.str()}));
  passes.addPass(createLowerToCpu());
  passes.addPass(createCSEPass());
}

void addLlvmPipeline(OpPassManager &passes) {
  passes.addPass(createConvertVectorToLLVMPass());
  passes.addPass(createSCFToControlFlowPass());
  passes.addPass(createConvertMathToLLVMPass());
  passes.addPass(createArithToLLVMConversionPass());
  passes.addPass(createConvertControlFlowToLLVMPass());
  passes.addPass(createUBToLLVMConversionPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
}

} // namespace snncc
