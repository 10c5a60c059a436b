#include "compiler/reference/Interpreter.h"

#include "compiler/reference/Scan.h"

using namespace mlir;

namespace snncc::reference {
namespace {

LogicalResult verifyIsSource(snn::ModelOp model) {
  const WalkResult walk = model.walk<WalkOrder::PreOrder>([](Operation *op) {
    if (!isa<snn::LayerOp, snn::LoopOp, snn::IntLinearOp>(op))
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
  static std::unique_ptr<Interpreter> create(snn::ModelOp model) {
    Parameters<Real> parameters;
    if (failed(parameters.evaluate(model)))
      return nullptr;
    return std::make_unique<ModelInterpreter>(model, parameters);
  }

  ModelInterpreter(snn::ModelOp model, const Parameters<Real> &parameters) : model(model) {
    for (const snn::ScanOp scan : model.getOps<snn::ScanOp>())
      scans.emplace_back(scan, parameters);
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

std::unique_ptr<Interpreter> Interpreter::create(snn::ModelOp model, Arithmetic arithmetic) {
  if (failed(verifyIsSource(model)))
    return nullptr;
  return arithmetic == Arithmetic::Exact ? ModelInterpreter<float>::create(model)
                                         : ModelInterpreter<double>::create(model);
}

} // namespace snncc::reference
