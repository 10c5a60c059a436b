#include "compiler/identify/Confirm.h"

#include "compiler/identify/Parallel.h"
#include "dialect/Module.h"
#include "runtime/io/Progress.h"

using namespace mlir;

namespace snncc::identify {
namespace {

OwningOpRef<ModuleOp> tryToImport(const Space &space, const Candidate &candidate,
                                  snn::ValueKind inputKind, MLIRContext &context) {
  std::vector<nir::Setting> settings = candidate.recipe->preset->settings();
  llvm::append_range(settings, space.settingsOf(candidate));
  const std::vector<nir::Conventions> conventions = nir::resolveConventions(space.graph, settings);
  try {
    return space.build(conventions, inputKind, context);
  } catch (const io::Error &) {
    return nullptr;
  }
}

} // namespace

std::vector<Outcome> confirm(const Space &space, const Candidate &candidate, Evidence &evidence,
                             reference::Arithmetic arithmetic, MLIRContext &context,
                             size_t threads) {
  OwningOpRef<ModuleOp> module = tryToImport(space, candidate, evidence.inputKind(), context);
  if (!module)
    return {};
  std::vector<Outcome> outcomes(evidence.samples());
  std::vector<std::unique_ptr<reference::Interpreter>> interpreters(
      std::min(threads, outcomes.size()));
  for (std::unique_ptr<reference::Interpreter> &interpreter : interpreters) {
    interpreter =
        reference::Interpreter::create(snn::modelIn(*module), arithmetic, Precision::Exact);
    if (!interpreter)
      return {};
  }

  io::Progress progress("confirming", evidence.samples());
  inParallel(threads, outcomes.size(), [&](size_t thread, size_t task) {
    const auto index = static_cast<int64_t>(task);
    if (thread == 0)
      progress.update(index);
    const Sample sample = evidence.load(index, evidence.steps());
    if (const auto output = interpreters[thread]->run(sample.input, index); succeeded(output))
      outcomes[task] = sample.judge(std::vector<float>(output->begin(), output->end()));
  });
  return outcomes;
}

} // namespace snncc::identify
