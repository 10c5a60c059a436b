#include "compiler/driver/commands/CompileCommand.h"

#include "compiler/driver/commands/Artifacts.h"
#include "compiler/driver/commands/Diagnostics.h"
#include "compiler/driver/commands/Replacing.h"
#include "compiler/driver/pipeline/Explain.h"
#include "compiler/driver/pipeline/Pipeline.h"
#include "compiler/driver/pipeline/Targets.h"
#include "compiler/emit/text/EditableModel.h"
#include "compiler/emit/weights/Deployed.h"
#include "dialect/Module.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

using namespace mlir;

namespace snncc {
namespace {

bool isGpuCode(Artifact artifact) {
  return artifact == Artifact::Ptx || artifact == Artifact::Cubin;
}

std::optional<Deployed> deployedFor(const CompileOptions &options) {
  const std::optional<std::string> &path = options.like ? options.like : options.formatsOf;
  if (!path)
    return std::nullopt;
  Deployed deployed = Deployed::read(*path);
  checkPrecision(*path, deployed.formats.precision, options.precision);
  return deployed;
}

CodeOptions codeOptionsFor(const CompileOptions &options, const Platform &platform,
                           const std::optional<Deployed> &deployed) {
  CodeOptions code{.precision = options.precision.value_or(Precision::Exact)};
  if (deployed) {
    code.precision = deployed->formats.precision;
    code.wide = deployed->formats.wide();
  }
  if (options.model.isForTraining)
    code.training = options.training;
  if (options.artifact == Artifact::Weights)
    return code;
  code.isas = platform.cpu->isas;
  code.gpus = options.gpus ? parseGpuList(*options.gpus) : platform.gpus;
  code.schedule = options.schedule;
  code.probes = options.probes;
  if (isGpuCode(options.artifact)) {
    if (code.gpus.size() != 1)
      throw Error("snncc", "--emit ptx and --emit cubin take one GPU",
                  "name it, as in --gpu sm_86");
    code.isas = {};
  }
  return code;
}

void writeAxes(const CompileOptions &options, ModuleOp source) {
  const auto axes = source->getAttrOfType<StringAttr>(kAxesName);
  if (!axes)
    throw Error(options.model.path, "--write-axes applies only to .onnx models");
  if (!hasExtension(*options.axesPath, ".json"))
    throw Error(*options.axesPath, "--write-axes writes JSON", "give it a name ending in .json");
  OutputFile file(*options.axesPath);
  file.write(axes.str() + "\n");
  file.commit();
}

} // namespace

LogicalResult runCompile(const CompileOptions &options) {
  const Platform &platform = parsePlatform(options.target);
  const std::optional<Deployed> deployed = deployedFor(options);
  const CodeOptions code = codeOptionsFor(options, platform, deployed);
  MLIRContext context(MLIRContext::Threading::DISABLED);
  const DiagnosticPrinter printer(context, options.model.path);
  const OwningOpRef<ModuleOp> source = importModel(options.model, context);
  if (!source)
    return failure();

  checkOutputs(options, *source);
  if (options.axesPath)
    writeAxes(options, *source);
  if (options.artifact == Artifact::Mlir) {
    writeEditableModel(snn::modelIn(*source), options.outputPath);
    return success();
  }
  std::optional<OutputFile> output;
  if (!options.outputPath.empty())
    output.emplace(options.outputPath,
                   options.isLoadable() ? OutputFile::Mode::Executable : OutputFile::Mode::Data);

  if (deployed && failed(deployed->verifyStructure(snn::modelIn(*source))))
    return failure();
  if (options.like && !options.model.binning)
    deployed->checkBinning(snn::modelIn(*source));
  // These are registered only now, so that a model's text cannot use the back ends' attributes and
  // types.
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);

  Decisions decisions;
  FailureOr<CompiledModel> compiled = compile(*source, code, decisions);
  if (failed(compiled) || (deployed && failed(deployed->verifyFormats(*compiled))))
    return failure();
  compiled->isFromNir = hasExtension(options.model.path, ".nir");
  if (code.precision != Precision::Exact)
    llvm::for_each(decisions.formats, printNote);
  if (options.explain)
    printResult(explain(*source, *compiled, decisions, platform));

  return output ? writeArtifact(*compiled, options, platform, *output) : success();
}

} // namespace snncc
