#include "compiler/driver/commands/Replacing.h"

#include "compiler/driver/commands/Artifacts.h"
#include "compiler/emit/text/EditableModel.h"
#include "dialect/Module.h"
#include "runtime/support/Bytes.h"
#include "runtime/support/Error.h"
#include "runtime/support/Paths.h"
#include "runtime/support/Text.h"

#include <filesystem>

namespace snncc {
namespace {

namespace fs = std::filesystem;

std::vector<Companion> companionsOf(const CompileOptions &options) {
  std::vector<Companion> companions;
  if (options.isLibrary())
    companions = libraryCompanionsOf(options);
  if (options.isLoadable() && !options.holdsWeights())
    companions.push_back({.path = weightPathFor(options), .role = "the weight file"});
  if (options.artifact == Artifact::Mlir)
    companions.push_back({.path = parameterPathFor(options.outputPath),
                          .role = "the model's parameters",
                          .isOurs = isEmittedParameterFile,
                          .cure = "give -o another name"});
  return companions;
}

bool mayReplace(const Companion &companion) {
  std::error_code ignored; // Writing the file will meet the same failure, and explain it.
  const fs::file_status status = fs::status(companion.path, ignored);
  if (!companion.isOurs || !fs::exists(status))
    return true;
  return fs::is_regular_file(status) && !fs::is_empty(companion.path) &&
         companion.isOurs(mapFile(companion.path).text());
}

} // namespace

void refuseToReplace(const std::string &sourcePath, const std::string &outputPath) {
  if (isSameFile(sourcePath, outputPath))
    throw Error(outputPath, "the output would replace a file that is being read",
                "give -o another name");
}

void refuseToReplace(const ModelSource &source, mlir::ModuleOp module,
                     const std::string &outputPath) {
  refuseToReplace(source.path, outputPath);
  for (const std::optional<std::string> &path : {source.weightsPath, source.semanticsPath})
    if (path)
      refuseToReplace(*path, outputPath);
  if (const auto named = snn::modelIn(module).getWeights())
    refuseToReplace(fs::path(source.path).replace_filename(named->str()), outputPath);
}

void checkOutputs(const CompileOptions &options, mlir::ModuleOp source) {
  const std::string &output = options.outputPath;
  if (output.empty())
    return;
  refuseToReplace(options.model, source, output);
  if (options.explain && isStandardOutput(output))
    throw Error("snncc", "-o and --explain would both write to standard output",
                "give -o a file's name");
  if (discardsOutput(output))
    return;

  for (const Companion &companion : companionsOf(options)) {
    if (isStream(output))
      throw Error("snncc",
                  fmt::format("-o {} is no file, so there is no place for {} beside it", output,
                              companion.role),
                  options.artifact == Artifact::Executable
                      ? "give -o a file's name, or add --embed-weights"
                      : "give -o a file's name");
    if (isSameDestination(companion.path, output))
      throw Error(output, fmt::format("this is where {} goes", companion.role),
                  "give -o another name");
    refuseToReplace(options.model, source, companion.path);
    if (!mayReplace(companion))
      throw Error(companion.path,
                  fmt::format("{} would replace this file, which the compiler did not write",
                              companion.role),
                  fmt::format("move it away, or {}", companion.cure));
  }
}

} // namespace snncc
