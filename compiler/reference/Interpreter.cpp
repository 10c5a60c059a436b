#include "compiler/reference/Interpreter.h"

#include "compiler/reference/Needed.h"
#include "compiler/reference/Scan.h"

using namespace mlir;

namespace snncc::reference {
namespace {

LogicalResult verifyIsSource(snn::ModelOp model) {
  const WalkResult walk = model.walk<WalkOrder::PreOrder>([](Operation *op) {
    if (!snn::isMadeByCompiler(op))
      return WalkResult::advance();
    op->emitOpError("is made by the compiler's passes, which the reference does not rely on")
            .attachNote()
        << "give it the model as it was before any pass";
    return WalkResult::interrupt();
  });
  return failure(walk.wasInterrupted());
}

/// Each scan runs to the end of the sample before the next one starts.
template <typename Real> class ModelInterpreter final : public Interpreter {
public:
  ModelInterpreter(snn::ModelOp model, const Context<Real> &context) : model(model) {
    const DenseSet<Operation *> needed = neededOps(model);
    for (const snn::ScanOp scan : model.getOps<snn::ScanOp>())
      scans.emplace_back(scan, needed, context);
  }

  FailureOr<std::vector<double>> run(ArrayRef<float> input, int64_t sample) override {
    const int64_t steps = std::ssize(input) / model.getInput().getType().getFrameType().getSize();
    ValueTable<Real> sequences;
    sequences[model.getInput()].assign(input.begin(), input.end());
    for (Scan<Real> &scan : scans)
      if (failed(scan.run(sequences, steps, sample)))
        return failure();
    const Values<Real> &output = sequences.at(model.getBody()->getTerminator()->getOperand(0));
    return std::vector<double>(output.begin(), output.end());
  }

private:
  snn::ModelOp model;
  SmallVector<Scan<Real>> scans;
};

} // namespace

std::unique_ptr<Interpreter> Interpreter::create(snn::ModelOp model, Arithmetic arithmetic,
                                                 Precision precision) {
  Parameters<float> compiled;
  if (failed(verifyIsSource(model)) || failed(compiled.evaluate(model)))
    return nullptr;
  if (arithmetic == Arithmetic::Exact)
    return std::make_unique<ModelInterpreter<float>>(model,
                                                     Context<float>{compiled, compiled, precision});
  Parameters<double> wide;
  if (failed(wide.evaluate(model)))
    return nullptr;
  return std::make_unique<ModelInterpreter<double>>(model,
                                                    Context<double>{wide, compiled, precision});
}

} // namespace snncc::reference
