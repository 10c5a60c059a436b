#include "compiler/driver/CompileCommand.h"

#include "compiler/driver/Diagnostics.h"
#include "compiler/driver/Pipeline.h"
#include "compiler/emit/Link.h"
#include "compiler/emit/ProgramModule.h"
#include "compiler/emit/Signature.h"
#include "compiler/emit/WeightFile.h"
#include "runtime/abi/WeightFormat.h"
#include "runtime/io/Error.h"

using namespace mlir;

namespace snncc {
namespace {

LogicalResult runPasses(ModuleOp module, function_ref<void(OpPassManager &)> addPasses) {
  PassManager passes(module.getContext());
  addPasses(passes);
  return passes.run(module);
}

/// A model that has been through the passes that know no target.
struct PreparedModel {
  OwningOpRef<ModuleOp> module;
  snn::ModelOp model;
  uint64_t signature;
};

FailureOr<PreparedModel> prepare(const ModelSource &source, MLIRContext &context) {
  OwningOpRef<ModuleOp> module = importModel(source, context);
  if (!module)
    return failure();
  const snn::ModelOp model = *module->getOps<snn::ModelOp>().begin();
  Signature signature(model);
  if (failed(runPasses(*module, addPreparePipeline)))
    return failure();
  signature.addFormats(model);
  return PreparedModel{std::move(module), model, signature.value()};
}

FailureOr<std::vector<CpuVariant>> lowerForCpus(ModuleOp prepared, ArrayRef<CpuIsa> isas) {
  std::vector<CpuVariant> variants;
  for (const CpuIsa &isa : isas) {
    const CpuVariant &variant = variants.emplace_back(&isa, prepared.clone());
    if (failed(runPasses(*variant.kernels, [&](OpPassManager &passes) {
          addCpuPipeline(passes, isa.name);
          addLlvmPipeline(passes);
        })))
      return failure();
  }
  return variants;
}

void refuseToReplaceSources(const std::string &output, const ModelSource &source) {
  for (const std::optional<std::string> &path :
       {std::optional(source.path), source.weightsPath, source.semanticsPath})
    if (path && io::isSameFile(*path, output))
      throw io::Error(output, "the output would replace a file that is being read",
                      "give -o another name");
}

} // namespace

LogicalResult runCompile(const CompileOptions &options) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  const DiagnosticPrinter printer(context, options.model.path);
  refuseToReplaceSources(options.outputPath, options.model);

  FailureOr<PreparedModel> prepared = prepare(options.model, context);
  if (failed(prepared))
    return failure();
  const bool isExecutable = options.artifact == Artifact::Executable;
  io::OutputFile output(options.outputPath, isExecutable ? io::OutputFile::Mode::Executable
                                                         : io::OutputFile::Mode::Data);

  const CpuArchitecture &architecture = x86Architecture();
  const auto variants = lowerForCpus(*prepared->module, architecture.isas);
  if (failed(variants))
    return failure();
  const auto descriptor = buildDescriptor(prepared->model, prepared->signature, *variants);
  const auto machine = createTargetMachine(architecture.triple, architecture.llvmCpu);
  llvm::LLVMContext llvmContext;
  const auto program =
      buildProgramModule({descriptor.data(), descriptor.size()}, *variants, llvmContext, *machine);
  if (!program)
    return failure();

  if (!isExecutable) {
    std::string text;
    llvm::raw_string_ostream(text) << *program;
    output.write(text);
    output.commit();
    return success();
  }

  const auto weights = buildWeightFile(prepared->model, prepared->signature);
  if (failed(weights))
    return failure();
  io::OutputFile weightFile(options.outputPath + abi::kWeightFileSuffix);
  weightFile.write(std::span(weights->data(), weights->size()));
  linkExecutable(generateCode(*program, *machine, llvm::CodeGenFileType::ObjectFile), architecture,
                 output);
  // Both are written in full before either replaces an older file.
  weightFile.commit();
  output.commit();
  return success();
}

} // namespace snncc
