#include "compiler/driver/commands/IdentifyCommand.h"

#include "compiler/driver/commands/Diagnostics.h"
#include "compiler/identify/Report.h"
#include "compiler/import/Faults.h"
#include "compiler/import/nir/graph/Read.h"
#include "runtime/support/Cores.h"

#include "llvm/Support/Parallel.h"

namespace snncc {
namespace {

int searchAndReport(const IdentifyOptions &options) {
  if (!hasExtension(options.modelPath, ".nir"))
    throw Error(options.modelPath, "identify takes a .nir file",
                "a .mlir model states its conventions itself");
  identify::EvidenceFiles files = options.files;
  if (options.binning)
    files.format.binning = formats::Binning::parse(*options.binning);
  const unsigned cores = availableCores();
  llvm::parallel::strategy =
      llvm::hardware_concurrency(std::min(options.threads.value_or(cores), cores));
  const identify::Findings findings =
      identify::search(nir::readGraph(options.modelPath), options.outputFrom, files);

  llvm::for_each(findings.notes, printNote);
  printResult(options.json ? identify::toJson(findings) : identify::describe(findings));
  return findings.matches.empty() ? kExitNoMatch : 0;
}

} // namespace

int runIdentify(const IdentifyOptions &options) {
  try {
    return searchAndReport(options);
  } catch (const ErrorList &errors) {
    for (const Error &error : errors.all())
      llvm::errs() << error.what() << '\n';
    return kExitBadInput;
  }
}

} // namespace snncc
