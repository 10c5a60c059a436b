#include "compiler/import/Import.h"

#include "compiler/import/BinningOption.h"
#include "compiler/import/Faults.h"
#include "compiler/import/Messages.h"
#include "compiler/import/nir/NirImport.h"
#include "compiler/import/text/MlirImport.h"
#include "dialect/Module.h"

using namespace mlir;

namespace snncc {
namespace {

OwningOpRef<ModuleOp> importByExtension(const ModelSource &source, MLIRContext &context) {
  if (hasExtension(source.path, ".mlir"))
    return importMlir(source, context);
  if (hasExtension(source.path, ".nir"))
    return importNir(source, context);
  throw Error(source.path, "a model must be a .mlir or .nir file");
}

void report(const Error &error, MLIRContext &context) {
  InFlightDiagnostic diagnostic = emitError(fileLocation(context, error.subject()), error.cause());
  if (!error.note().empty())
    diagnostic.attachNote() << Twine(error.note());
}

} // namespace

OwningOpRef<ModuleOp> importModel(const ModelSource &source, MLIRContext &context) {
  context.loadDialect<snn::SNNDialect>();
  try {
    OwningOpRef<ModuleOp> module = importByExtension(source, context);
    if (module)
      applyBinning(snn::modelIn(*module), source);
    return module;
  } catch (const ErrorList &errors) {
    for (const Error &error : errors.all())
      report(error, context);
  } catch (const Error &error) {
    report(error, context);
  } catch (const std::bad_alloc &) {
    emitError(fileLocation(context, source.path), "there is not enough memory to read this model");
  }
  return nullptr;
}

} // namespace snncc
