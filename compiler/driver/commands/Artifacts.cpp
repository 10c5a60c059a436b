#include "compiler/driver/commands/Artifacts.h"

#include "compiler/driver/commands/Diagnostics.h"
#include "compiler/driver/pipeline/Targets.h"
#include "compiler/emit/link/Link.h"
#include "compiler/emit/link/Package.h"
#include "compiler/emit/link/Prefix.h"
#include "compiler/emit/link/Ptxas.h"
#include "compiler/emit/llvm/ProgramModule.h"
#include "compiler/emit/weights/WeightFile.h"
#include "runtime/abi/WeightFormat.h"
#include "runtime/support/Error.h"
#include "runtime/support/Paths.h"

#include "llvm/ADT/StringExtras.h"

#include <filesystem>
#include <list>

using namespace mlir;

namespace snncc {
namespace {

void writeWhole(OutputFile &output, const auto &contents) {
  output.write(contents);
  output.commit();
}

/// A driver takes no cubin of a later major release than its own.
void noteCubinsTooNewFor(const JetPack &jetPack, const CompiledModel &compiled) {
  for (const GpuProgram &program : compiled.gpuPrograms)
    for (const Cubin &cubin : program.cubins)
      if (const uint32_t major = cubin.cudaVersion / 1000; major > jetPack.cudaVersion / 1000)
        printNote("the cubin for " + cubin.sm.name() + " needs a driver of CUDA " + Twine(major) +
                  "; on " + describe(jetPack) + " the driver compiles the PTX instead");
}

void embedCubins(CompiledModel &compiled, const CompileOptions &options, const Platform &platform) {
  SmallVector<GpuProgram *> programs(llvm::make_pointer_range(compiled.gpuPrograms));
  if (compiled.trainer) {
    llvm::append_range(programs, llvm::make_pointer_range(compiled.trainer->gpuForward));
    llvm::append_range(programs, llvm::make_pointer_range(compiled.trainer->gpuBackward));
  }
  for (const std::string &problem : assembleCubins(programs, options.ptxas))
    printNote(problem);
  SmallVector<std::string> without;
  for (const GpuProgram &program : compiled.gpuPrograms)
    for (const GpuTarget *target : program.targets)
      if (llvm::none_of(program.cubins, [&](const Cubin &cubin) { return cubin.sm == target->sm; }))
        without.push_back(target->sm.name());
  if (!without.empty())
    printNote("embedding PTX alone for " + llvm::join(without, ", ") +
              "; the driver compiles it when the program first runs");
  if (platform.oldestJetPack)
    noteCubinsTooNewFor(*platform.oldestJetPack, compiled);
}

void writeCubin(CompiledModel &compiled, const CompileOptions &options, OutputFile &output) {
  const std::vector<std::string> problems =
      assembleCubins(&compiled.gpuPrograms.front(), options.ptxas);
  const std::vector<Cubin> &cubins = compiled.gpuPrograms.front().cubins;
  if (cubins.empty())
    throw Error("snncc", llvm::join(problems, "; "),
                "a cubin needs the CUDA Toolkit's ptxas; name it with --ptxas");
  writeWhole(output, cubins.front().data);
}

LogicalResult writeWeights(const CompiledModel &compiled, OutputFile &output) {
  const auto weights = buildWeightFile(compiled);
  if (succeeded(weights))
    writeWhole(output, std::span(weights->data(), weights->size()));
  return weights;
}

std::string libraryNameOf(const CompileOptions &options) {
  return std::filesystem::path(options.outputPath).filename();
}

std::string prefixOf(const CompileOptions &options) {
  return options.prefix.value_or(prefixFor(libraryNameOf(options)));
}

/// Writes the executable or the library, or the LLVM IR that would go into either.
LogicalResult writeProgram(const CompiledModel &compiled, const CompileOptions &options,
                           const CpuArchitecture &architecture, OutputFile &output) {
  const auto weightFile = buildWeightFile(compiled);
  if (failed(weightFile))
    return failure();
  const std::span<const uint8_t> weights(weightFile->data(), weightFile->size());
  const auto machine = createTargetMachine(architecture.triple, architecture.llvmCpu);
  llvm::LLVMContext context;
  const auto program = buildProgramModule(
      compiled, options.holdsWeights() ? weights : std::span<const uint8_t>(), context, *machine);
  if (!program)
    return failure();
  if (options.artifact == Artifact::Llvm) {
    std::string text;
    llvm::raw_string_ostream(text) << *program;
    writeWhole(output, text);
    return success();
  }

  std::list<OutputFile> beside;
  const auto openBeside = [&](const std::string &path) -> OutputFile & {
    return beside.emplace_back(discardsOutput(options.outputPath) ? options.outputPath : path);
  };
  if (!options.holdsWeights())
    openBeside(weightPathFor(options)).write(weights);
  const std::string object = generateCode(*program, *machine, llvm::CodeGenFileType::ObjectFile);
  if (options.artifact == Artifact::Shared)
    linkSharedLibrary(object, architecture, libraryNameOf(options), prefixOf(options), output);
  else if (options.artifact == Artifact::Static)
    linkStaticLibrary(object, architecture, prefixOf(options), output);
  else
    linkExecutable(object, architecture, output, compiled.trainer.has_value());
  if (options.isLibrary()) {
    for (const Companion &companion : libraryCompanionsOf(options))
      openBeside(companion.path).write(companion.text);
    if (!canBePackaged(libraryNameOf(options)))
      printNote("writing no files for CMake and pkg-config, which need a library's name to have "
                "only letters, digits, spaces and _ . + -");
  }
  std::vector<OutputFile *> files;
  llvm::append_range(files, llvm::make_pointer_range(beside));
  files.push_back(&output);
  OutputFile::commitTogether(files);
  return success();
}

} // namespace

std::string weightPathFor(const CompileOptions &options) {
  return options.outputPath + abi::kWeightFileSuffix;
}

std::vector<Companion> libraryCompanionsOf(const CompileOptions &options) {
  const auto beside = [&](const std::string &name) -> std::string {
    return std::filesystem::path(options.outputPath).replace_filename(name);
  };
  const std::string prefix = prefixOf(options);
  std::vector<Companion> companions{{beside(kHeaderName), "the header of the C API",
                                     isEmittedHeader, "give -o another folder", apiHeader()},
                                    {beside(prefix + ".h"), "the library's header", isEmittedHeader,
                                     "choose another name with --prefix", headerFor(prefix)}};
  if (!canBePackaged(libraryNameOf(options)))
    return companions;
  const Package package(options.outputPath, prefix, options.artifact == Artifact::Static);
  companions.push_back({package.pathForCMake(), "the library's CMake package", isEmittedPackageFile,
                        "give -o another name", package.textForCMake()});
  companions.push_back({package.pathForPkgConfig(), "the library's pkg-config file",
                        isEmittedPackageFile, "give -o another name", package.textForPkgConfig()});
  return companions;
}

LogicalResult writeArtifact(CompiledModel &compiled, const CompileOptions &options,
                            const Platform &platform, OutputFile &output) {
  switch (options.artifact) {
  case Artifact::Executable:
  case Artifact::Shared:
  case Artifact::Static:
    embedCubins(compiled, options, platform);
    return writeProgram(compiled, options, *platform.cpu, output);
  case Artifact::Weights:
    return writeWeights(compiled, output);
  case Artifact::Llvm:
    return writeProgram(compiled, options, *platform.cpu, output);
  case Artifact::Ptx:
    writeWhole(output, compiled.gpuPrograms.front().ptx);
    return success();
  case Artifact::Cubin:
    writeCubin(compiled, options, output);
    return success();
  case Artifact::Mlir:
    break;
  }
  llvm_unreachable("not made from a compiled model");
}

} // namespace snncc
