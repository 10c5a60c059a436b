#include "compiler/import/nir/NirImport.h"

#include "compiler/import/Messages.h"
#include "compiler/import/OutputOption.h"
#include "compiler/import/nir/Build.h"
#include "compiler/import/nir/Warnings.h"
#include "compiler/import/nir/conventions/Fit.h"
#include "compiler/import/nir/conventions/SemanticsFile.h"
#include "compiler/import/nir/graph/Read.h"
#include "dialect/Module.h"

#include "mlir/IR/Verifier.h"

using namespace mlir;

namespace snncc {
namespace {

void askForPreset(const nir::Graph &graph, MLIRContext &context) {
  InFlightDiagnostic error =
      emitError(fileLocation(context, graph.path),
                "a NIR file does not say how its neurons step; pass --from PRESET or --semantics");
  error.attachNote() << "the presets are " + nir::listPresets();
  error.attachNote() << nir::describeFittingPresets(graph);
  error.attachNote()
      << "given an input and the framework's output for it, snncc identify finds the conventions";
}

/// The preset's settings come first, then those of the semantics file, then each --set.
std::vector<nir::Setting> gatherSettings(const nir::SemanticsFile &semantics,
                                         const ModelSource &source) {
  std::vector<nir::Setting> settings;
  if (semantics.preset)
    settings = semantics.preset->settings();
  llvm::append_range(settings, semantics.settings);
  for (const std::string &text : source.settings)
    settings.push_back(nir::Setting::parse(text, source.path));
  return settings;
}

/// Presets and semantics files may name types that a model lacks, so those get no warning.
void warnAboutIdleSettings(const nir::Graph &graph, ArrayRef<nir::Setting> settings,
                           const ModelSource &source, MLIRContext &context) {
  for (; !settings.empty(); settings = settings.drop_front()) {
    const nir::Setting &setting = settings.front();
    const bool isFromSetOption = settings.size() <= source.settings.size();
    if (setting.scope.empty() || (!isFromSetOption && nir::nodeTypeNamed(setting.scope)) ||
        nir::firstTakesEffect(graph, settings))
      continue;
    emitWarning(fileLocation(context, graph.path),
                fmt::format("the setting {} has no effect", quote(setting.spelling())))
            .attachNote()
        << (nir::firstTakesEffect(graph, setting)
                ? "a later setting replaces it"
                : fmt::format("it names no node that has a use for {}", setting.option->key));
  }
}

} // namespace

OwningOpRef<ModuleOp> importNir(const ModelSource &source, MLIRContext &context) {
  const nir::Graph graph = nir::readGraph(source.path);
  if (!source.preset && !source.semanticsPath) {
    askForPreset(graph, context);
    return nullptr;
  }

  nir::SemanticsFile semantics;
  if (source.preset)
    semantics.preset = &nir::presetNamed(*source.preset, source.path);
  if (source.semanticsPath)
    semantics = nir::readSemanticsFile(*source.semanticsPath, graph, semantics.preset);
  const std::vector<nir::Setting> settings = gatherSettings(semantics, source);
  const std::vector<nir::Conventions> conventions = nir::resolveConventions(graph, settings);
  warnAboutIdleSettings(graph, settings, source, context);

  const nir::Wiring wiring = nir::flatten(graph, conventions);
  if (const nir::Preset *preset = semantics.preset) {
    const auto chosen = ArrayRef(settings).drop_front(preset->changes.size());
    nir::refuseMisfits(graph, nir::findMisfits(graph, wiring, *preset, chosen));
  }
  const snn::ValueKind inputKind =
      source.inputKind.value_or(semantics.inputKind.value_or(snn::ValueKind::Counts));
  OwningOpRef<ModuleOp> module = nir::buildModel(graph, wiring, conventions, inputKind, context);
  if (failed(verify(*module)))
    return nullptr;
  if (source.outputFrom)
    takeOutputFrom(snn::modelIn(*module), *source.outputFrom, source.path);
  nir::warnAboutModel(graph, wiring, conventions, *module);
  return module;
}

} // namespace snncc
