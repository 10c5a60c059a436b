#include "compiler/driver/commands/UpgradeCommand.h"

#include "compiler/driver/commands/Diagnostics.h"
#include "compiler/driver/commands/Replacing.h"
#include "compiler/driver/pipeline/Compile.h"
#include "compiler/upgrade/Upgrade.h"
#include "dialect/Module.h"
#include "runtime/abi/WeightFormat.h"
#include "runtime/formats/StreamState.h"
#include "runtime/support/Error.h"

using namespace mlir;

namespace snncc {
namespace {

using Keys = std::vector<std::string>;

/// Returns the keys of the weights that need a fourth limb when this model is compiled. None are
/// known if the model came without its parameters.
FailureOr<Keys> ownWideWeights(ModuleOp source) {
  if (!llvm::all_of(snn::modelIn(source).getOps<snn::ParamOp>(),
                    [](snn::ParamOp param) { return param.getValue().has_value(); }))
    return Keys();
  Decisions unused;
  const FailureOr<CompiledModel> compiled = compile(source, {}, unused);
  if (failed(compiled))
    return failure();
  return compiled->formats.wide();
}

void noteCopy(const UpgradeOptions &options) {
  printNote(options.oldPath + " is of the present format already, so it is only copied");
}

/// Weights of three limbs are the same numbers in four, so they can fit the model's own program.
/// The other way round, the program has to follow the weights.
void matchLimbs(NumberFormats &formats, const Keys &ownWide, const UpgradeOptions &options) {
  for (const std::string &key : ownWide)
    formats.limbs.at(key) = NumberFormats::kWideLimbs;
  if (formats.wide() != ownWide)
    printNote("some of these weights take 32 bits; if the program refuses them, compile it with "
              "--formats-of " +
              options.outputPath);
}

LogicalResult writeWeights(const UpgradeOptions &options, const Deployed &old, ModuleOp module,
                           OutputFile &output) {
  snn::ModelOp source = snn::modelIn(module);
  checkPrecision(old.path, old.formats.precision, options.precision);
  if (old.file().format_version() == abi::kWeightFormatVersion) {
    if (failed(old.verifyStructure(source)))
      return failure();
    noteCopy(options);
    output.write(old.bytes.span);
    return success();
  }

  FailureOr<WeightFileContents> contents = upgrade::upgradeWeights(old, source);
  if (failed(contents))
    return failure();
  if (contents->formats.precision == Precision::Exact) {
    const FailureOr<Keys> ownWide = ownWideWeights(module);
    if (failed(ownWide))
      return failure();
    matchLimbs(contents->formats, *ownWide, options);
  }
  const auto file = buildWeightFile(*contents, source.getLoc());
  if (succeeded(file))
    output.write(std::span(file->data(), file->size()));
  return file;
}

LogicalResult writeState(const UpgradeOptions &options, formats::StreamState state, ModuleOp module,
                         OutputFile &output) {
  const FailureOr<Keys> ownWide = ownWideWeights(module);
  if (failed(ownWide))
    return failure();
  upgrade::UpgradedState upgraded =
      upgrade::upgradeState(options.oldPath, state.session, snn::modelIn(module), *ownWide);
  if (upgraded.precision)
    checkPrecision(options.oldPath, *upgraded.precision, options.precision);
  if (upgraded.wasCurrent)
    noteCopy(options);
  state.session = std::move(upgraded.bytes);
  state.writeTo(output);
  return success();
}

} // namespace

LogicalResult runUpgrade(const UpgradeOptions &options) {
  const Bytes old = mapFile(options.oldPath);
  const bool isState = upgrade::isSavedState(old);
  if (!isState && !Deployed::recognises(old))
    throw Error(options.oldPath, "this is neither a weight file nor a saved state",
                "give a .snnw file, or what --save-state or snncc_session_save wrote");
  refuseToReplace(options.oldPath, options.outputPath);

  MLIRContext context(MLIRContext::Threading::DISABLED);
  const DiagnosticPrinter printer(context, options.model.path);
  ModelSource source = options.model;
  source.mayLackValues = true;
  const OwningOpRef<ModuleOp> module = importModel(source, context);
  if (!module)
    return failure();
  refuseToReplace(source, *module, options.outputPath);

  OutputFile output(options.outputPath);
  const LogicalResult written =
      isState
          ? writeState(options, formats::StreamState::parse(options.oldPath, old), *module, output)
          : writeWeights(options, Deployed::parse(options.oldPath, old), *module, output);
  if (succeeded(written))
    output.commit();
  return written;
}

} // namespace snncc
