#include "compiler/identify/Confirm.h"

#include "dialect/Module.h"
#include "runtime/support/Progress.h"

#include "llvm/Support/Parallel.h"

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
  } catch (const Error &) {
    return nullptr;
  }
}

} // namespace

std::vector<Outcome> confirm(const Space &space, const Candidate &candidate, Evidence &evidence,
                             reference::Arithmetic arithmetic, MLIRContext &context) {
  OwningOpRef<ModuleOp> module = tryToImport(space, candidate, evidence.inputKind(), context);
  if (!module)
    return {};
  std::vector<Outcome> outcomes(evidence.samples());
  // An interpreter holds state, so each thread has its own.
  std::vector<std::unique_ptr<reference::Interpreter>> interpreters(
      std::min<size_t>(llvm::parallel::strategy.compute_thread_count(), outcomes.size()));
  for (std::unique_ptr<reference::Interpreter> &interpreter : interpreters) {
    interpreter =
        reference::Interpreter::create(snn::modelIn(*module), arithmetic, Precision::Exact);
    if (!interpreter)
      return {};
  }

  Progress progress("confirming", evidence.samples());
  llvm::parallelFor(0, interpreters.size(), [&](size_t lane) {
    for (auto index = static_cast<int64_t>(lane); index < evidence.samples();
         index += std::ssize(interpreters)) {
      if (lane == 0)
        progress.update(index);
      const Sample sample = evidence.load(index, evidence.steps());
      if (const auto output = interpreters[lane]->run(sample.input, index); succeeded(output))
        outcomes[index] = sample.judge(std::vector<float>(output->begin(), output->end()));
    }
  });
  return outcomes;
}

} // namespace snncc::identify
