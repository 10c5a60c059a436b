#include "compiler/driver/CompileCommand.h"

#include "compiler/driver/Deployed.h"
#include "compiler/driver/Diagnostics.h"
#include "compiler/driver/Explain.h"
#include "compiler/driver/Pipeline.h"
#include "compiler/driver/Sources.h"
#include "compiler/driver/Targets.h"
#include "compiler/emit/EditableModel.h"
#include "compiler/emit/Link.h"
#include "compiler/emit/ProgramModule.h"
#include "compiler/emit/Ptxas.h"
#include "compiler/emit/WeightFile.h"
#include "runtime/abi/WeightFormat.h"
#include "runtime/io/Error.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace snncc {
namespace {

bool isGpuCode(Artifact artifact) {
  return artifact == Artifact::Ptx || artifact == Artifact::Cubin;
}

std::optional<Deployed> deployedFor(const CompileOptions &options) {
  if (!options.like)
    return std::nullopt;
  if (options.artifact != Artifact::Weights)
    throw io::Error("snncc", "--like goes with --emit weights");
  Deployed deployed = Deployed::read(*options.like);
  if (options.precision && options.precision != deployed.precision)
    throw io::Error(deployed.path,
                    std::string("its program has the precision ") + nameOf(deployed.precision) +
                        ", not " + nameOf(*options.precision),
                    "leave out --precision");
  return deployed;
}

CodeOptions codeOptionsFor(const CompileOptions &options, const std::optional<Deployed> &deployed) {
  if (deployed)
    return {.precision = deployed->precision, .limbs = deployed->limbs};
  const Precision precision = options.precision.value_or(Precision::Exact);
  if (options.artifact == Artifact::Weights)
    return {.precision = precision};
  CodeOptions code{.precision = precision,
                   .isas = x86Architecture().isas,
                   .gpus = parseGpuList(options.gpus),
                   .schedule = options.schedule};
  if (isGpuCode(options.artifact)) {
    if (code.gpus.size() != 1)
      throw io::Error("snncc", "--emit ptx and --emit cubin take one GPU",
                      "name it, as in --gpu sm_86");
    code.isas = {};
  }
  return code;
}

void note(const Twine &text) { llvm::errs() << "snncc: note: " << text << '\n'; }

void embedCubins(CompiledModel &compiled, const CompileOptions &options) {
  for (const std::string &problem : assembleCubins(compiled.gpuPrograms, options.ptxas))
    note(problem);
  SmallVector<std::string> without;
  for (const GpuProgram &program : compiled.gpuPrograms)
    for (const GpuTarget *target : program.targets)
      if (llvm::none_of(program.cubins, [&](const Cubin &cubin) { return cubin.sm == target->sm; }))
        without.push_back(target->sm.name());
  if (!without.empty())
    note("embedding PTX alone for " + llvm::join(without, ", ") +
         "; the driver compiles it when the program first runs");
}

void writeCubin(CompiledModel &compiled, const CompileOptions &options, io::OutputFile &output) {
  const std::vector<std::string> problems = assembleCubins(compiled.gpuPrograms, options.ptxas);
  const std::vector<Cubin> &cubins = compiled.gpuPrograms.front().cubins;
  if (cubins.empty())
    throw io::Error("snncc", llvm::join(problems, "; "),
                    "a cubin needs the CUDA Toolkit's ptxas; name it with --ptxas");
  output.write(cubins.front().data);
}

LogicalResult writeWeights(const CompiledModel &compiled, io::OutputFile &output) {
  const auto weights = buildWeightFile(compiled);
  if (succeeded(weights))
    output.write(std::span(weights->data(), weights->size()));
  return weights;
}

/// Writes the executable and its weights, or the LLVM IR that would go into the executable.
LogicalResult writeProgram(const CompiledModel &compiled, const CompileOptions &options,
                           io::OutputFile &output) {
  const CpuArchitecture &architecture = x86Architecture();
  const auto machine = createTargetMachine(architecture.triple, architecture.llvmCpu);
  llvm::LLVMContext context;
  const auto program = buildProgramModule(compiled, context, *machine);
  if (!program)
    return failure();
  if (options.artifact == Artifact::Llvm) {
    std::string text;
    llvm::raw_string_ostream(text) << *program;
    output.write(text);
    return success();
  }

  io::OutputFile weightFile(options.outputPath + abi::kWeightFileSuffix);
  if (failed(writeWeights(compiled, weightFile)))
    return failure();
  linkExecutable(generateCode(*program, *machine, llvm::CodeGenFileType::ObjectFile), architecture,
                 output);
  // Both are written in full before either replaces an older file.
  weightFile.commit();
  return success();
}

LogicalResult write(CompiledModel &compiled, const CompileOptions &options,
                    io::OutputFile &output) {
  switch (options.artifact) {
  case Artifact::Executable:
    embedCubins(compiled, options);
    return writeProgram(compiled, options, output);
  case Artifact::Weights:
    return writeWeights(compiled, output);
  case Artifact::Llvm:
    return writeProgram(compiled, options, output);
  case Artifact::Ptx:
    output.write(compiled.gpuPrograms.front().ptx);
    return success();
  case Artifact::Cubin:
    writeCubin(compiled, options, output);
    return success();
  case Artifact::Mlir:
    break;
  }
  llvm_unreachable("not made from a compiled model");
}

void writeAsText(const CompileOptions &options, ModuleOp source) {
  if (options.explain || options.precision)
    throw io::Error("snncc", "--emit mlir takes neither --explain nor --precision",
                    "pass them when you compile the text");
  refuseToReplace(options.model, source, parameterPathFor(options.outputPath));
  writeEditableModel(*source.getOps<snn::ModelOp>().begin(), options.outputPath);
}

} // namespace

LogicalResult runCompile(const CompileOptions &options) {
  const std::optional<Deployed> deployed = deployedFor(options);
  const CodeOptions code = codeOptionsFor(options, deployed);
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  const DiagnosticPrinter printer(context, options.model.path);
  const OwningOpRef<ModuleOp> source = importModel(options.model, context);
  if (!source)
    return failure();

  refuseToReplace(options.model, *source, options.outputPath);
  if (options.artifact == Artifact::Mlir) {
    writeAsText(options, *source);
    return success();
  }
  std::optional<io::OutputFile> output;
  if (!options.outputPath.empty())
    output.emplace(options.outputPath, options.artifact == Artifact::Executable
                                           ? io::OutputFile::Mode::Executable
                                           : io::OutputFile::Mode::Data);

  if (deployed && failed(deployed->verifyStructure(*source.get().getOps<snn::ModelOp>().begin())))
    return failure();
  Decisions decisions;
  FailureOr<CompiledModel> compiled = compile(*source, code, decisions);
  if (failed(compiled) || (deployed && failed(deployed->verifyFormats(*compiled))))
    return failure();
  if (code.precision != Precision::Exact)
    llvm::for_each(decisions.formats, note);
  if (options.explain)
    printResult(explain(*source, *compiled, decisions));

  if (!output)
    return success();
  if (failed(write(*compiled, options, *output)))
    return failure();
  output->commit();
  return success();
}

} // namespace snncc
